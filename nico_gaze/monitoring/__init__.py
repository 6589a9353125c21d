"""How a running pipeline is doing, in an experimenter's words."""
