cmake_minimum_required(VERSION 3.16)
project(nico_gaze)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs)

# Most of a build goes to reading the same headers for each message. Not every ROS's generated files can be joined.
if(JOIN_MESSAGES)
  foreach(library generator_py typesupport_c typesupport_cpp typesupport_fastrtps_c typesupport_fastrtps_cpp)
    set_target_properties(${PROJECT_NAME}__rosidl_${library} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endforeach()
endif()

# The message generator installs a Python package of the same name, so ours is laid into it.
configure_file(nico_gaze/__init__.py rosidl_generator_py/${PROJECT_NAME}/__init__.py COPYONLY)
install(DIRECTORY nico_gaze/ DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)
install(DIRECTORY config demo launch DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)

# nodes/environment.py chooses among these, by a process's work and the room in /dev/shm.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS config/fastdds.xml)
file(READ config/fastdds.xml profile)
foreach(megabytes 2 4 8 16 24 64 128)
  math(EXPR bytes "${megabytes} * 1024 * 1024")
  string(REGEX REPLACE "<segment_size>[0-9]+" "<segment_size>${bytes}" sized "${profile}")
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/fastdds/${megabytes}.xml" "${sized}")
endforeach()
install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/fastdds" DESTINATION share/${PROJECT_NAME}/config)

# Each starts the Python that built it, because `ros2` itself runs under another that lacks our packages.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
function(install_executable name template destination)
  configure_file(scripts/${template} executables/${name} @ONLY)
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/executables/${name}" DESTINATION ${destination})
endfunction()

install_executable(nico-gaze command.in bin)
foreach(node pipeline undistort face head_pose estimator attention tags clear camera demo example)
  install_executable(gaze_${node} node.in lib/${PROJECT_NAME})
endforeach()

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(pytest test TIMEOUT 600 WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
