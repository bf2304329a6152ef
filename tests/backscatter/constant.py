from dataclasses import dataclass


@dataclass(frozen=True)
class Constant:
    """A controller with one setting, whatever happens."""

    setting: object

    def decide(self, goal):
        return self.setting

    def observe(self, observation):
        pass
