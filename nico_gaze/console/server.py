"""The console's web server. It runs on threads of its own, and works only when a page asks."""

import asyncio
import socket
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import TypeAdapter, ValidationError, validate_call

from nico_gaze.console import access
from nico_gaze.console.controls import CONTROL_NAMES, Controls, Question
from nico_gaze.console.state import results_of
from nico_gaze.console.views import Json
from nico_gaze.errors import GazeError
from nico_gaze.yaml_files import first_problem

PAGE = {path.name: path for path in Path(__file__).with_name("page").iterdir()}
LARGEST_REQUEST = 64_000  # bytes
JSON = TypeAdapter(Json)
REPORT_POLICY = "sandbox allow-modals; default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def _json(content: Json, status: int = 200) -> web.Response:
    return web.Response(body=JSON.dump_json(content), status=status, content_type="application/json")


async def _page(request: web.Request) -> web.StreamResponse:
    name = request.match_info.get("name", "index.html")
    if name not in PAGE:
        raise web.HTTPNotFound
    return web.FileResponse(PAGE[name])


def _sheet() -> bytes:
    from nico_gaze.drawing.sheet import write_sheet

    with TemporaryDirectory() as folder:
        path = Path(folder, "sheet.pdf")
        write_sheet(path)
        return path.read_bytes()


@web.middleware
async def _refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Question as question:
        return _json({"question": str(question)}, status=409)
    except GazeError as error:
        refusal = str(error)
    except ValidationError as error:
        refusal = first_problem(error)
    except OSError as error:
        refusal = f"{error.filename}: {error.strerror}"
    return _json({"refusal": refusal}, status=400)


class Server:
    def __init__(self, port: int, controls: Controls, state: Callable[[bool], Json]) -> None:
        """Port 0 takes any that is free. `state` is told whether the picture is wanted."""
        self._controls, self._state = controls, state
        try:
            listener = socket.create_server((access.LOOPBACK, port))
        except (OSError, OverflowError) as error:
            raise GazeError(f"the console cannot listen on port {port}; is another running? Choose another") from error
        token = access.token()
        self.address = f"http://{access.LOOPBACK}:{listener.getsockname()[1]}/?token={quote(token, safe='')}"
        self._drawing = ThreadPoolExecutor(1, "console")  # so that no number of pages takes more than one core
        self._runner = web.AppRunner(self._application(token), access_log=None, shutdown_timeout=0.5)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="console", daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(listener), self._loop).result()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._drawing.shutdown()

    async def _start(self, listener: socket.socket) -> None:
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()

    def _application(self, token: str) -> web.Application:
        middlewares = [access.guard(token, public=_page), _refusals]
        application = web.Application(middlewares=middlewares, client_max_size=LARGEST_REQUEST)
        application.on_response_prepare.append(access.add_headers)
        application.add_routes(
            [
                web.get("/", _page),
                web.get("/page/{name}", _page),
                web.get("/api/state", self._give_state),
                web.get("/api/results", self._give_results),
                web.post("/api/{control}", self._control),
                web.get("/sheet.pdf", self._give_sheet),
                web.get("/report/{token}/{name:.+}", self._give_report),
            ]
        )
        return application

    async def _give_state(self, request: web.Request) -> web.Response:
        state = await self._loop.run_in_executor(self._drawing, self._state, "picture" in request.query)
        return _json(state)

    async def _give_results(self, _: web.Request) -> web.Response:
        return _json(await asyncio.to_thread(results_of, self._controls))

    async def _control(self, request: web.Request) -> web.Response:
        name = request.match_info["control"]
        if name not in CONTROL_NAMES:
            raise web.HTTPNotFound
        arguments = JSON.validate_json(await request.read() or b"{}")
        warning = await asyncio.to_thread(validate_call(getattr(self._controls, name)), **arguments)
        return _json({"warning": warning or ""})

    async def _give_sheet(self, _: web.Request) -> web.Response:
        headers = {"Content-Disposition": 'attachment; filename="sheet.pdf"'}
        return web.Response(body=await asyncio.to_thread(_sheet), content_type="application/pdf", headers=headers)

    async def _give_report(self, request: web.Request) -> web.FileResponse:
        path = await asyncio.to_thread(self._controls.results.report_file, request.match_info["name"])
        return web.FileResponse(path, headers={"Content-Security-Policy": REPORT_POLICY})
