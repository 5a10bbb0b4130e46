"""Random choices that can be taken back one by one.

Each choice has a path, and depends only on the seed and that path. So the shrinker can make one
choice plain, and the rest of the program stays as it was.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


@dataclass
class Ledger:
    seed: str
    # The paths of the choices that are to take their first option.
    plain: frozenset[str]
    # The choices that took another, as "label=option" by path.
    taken: dict[str, str] = field(default_factory=dict)
    visits: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Dice:
    ledger: Ledger
    path: str = ""

    def at(self, label: str) -> "Dice":
        path = f"{self.path}/{label}"
        self.ledger.visits[path] += 1
        return Dice(self.ledger, f"{path}{self.ledger.visits[path]}")

    def _uniform(self, salt: str) -> float:
        text = f"{self.ledger.seed}{self.path}:{salt}"
        return int.from_bytes(hashlib.blake2s(text.encode()).digest()[:6], "big") / 2**48

    def _best(self, weights: Mapping[str, float]) -> str:
        # Each option draws for itself, so the winner stays when a loser is taken away.
        return max(
            (option for option, weight in weights.items() if weight > 0),
            key=lambda option: math.pow(self._uniform(option), 1 / weights[option]),
        )

    def pick(self, label: str, weights: Mapping[str, float]) -> str:
        """One of the options, of which the first is the plain one."""
        here, first = self.at(label), next(iter(weights))
        if here.path in self.ledger.plain:
            return first
        option = here._best(weights)
        if option != first:
            self.ledger.taken[here.path] = f"{label}={option}"
        return option

    def chance(self, label: str, probability: float) -> bool:
        """True with that probability. False is plain."""
        return self.pick(label, {"no": 1 - probability, "yes": probability}) == "yes"

    def draw(self, label: str, options: Sequence[T]) -> T:
        """One of several options that are all as plain as each other."""
        return options[int(self.at(label)._uniform("") * len(options))]

    def among(self, label: str, items: Sequence[T], key: Callable[[T], str]) -> T:
        """One of the items, more often the last."""
        by_key = {key(item): item for item in items}
        weights = {**dict.fromkeys(by_key, 1.0), key(items[-1]): 2.0}
        return by_key[self.at(label)._best(weights)]
