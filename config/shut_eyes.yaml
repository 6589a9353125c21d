# For `nico-gaze synthesize eyes --recipe`: shut eyes, and the steep looks and glasses that are mistaken for them.
population:
  eyewear: [0.45, 0.5, 0.05]
gazes:
  kinds: [0.7, 0.2, 0.1]
  table_pitch: [-64, -42, -8]
  lids: [0.45, 0.05, 0.15, 0.35]
