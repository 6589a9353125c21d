# For `nico-gaze synthesize eyes --recipe`: everybody is between MakeHuman's child and an adult.
population:
  young: 1
  youngest: 1
