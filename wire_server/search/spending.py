"""Which statements a reply shows: those with the most chance for their length, until its room is spent."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from wire_server.search.evidence import Key
from wire_server.search.pool import Pool

# Chance for each character. The last of the room is left unspent rather than spent on less; a short reply asks less.
LEAST_VALUE, LEAST_CHANCE = 2.5e-5, 3e-4
LONGEST_LEAD = 450  # characters
REST_OF_LIST = 300  # characters
MOST_LEADS = 12
RUNNING_ON = 0.5  # of a lead's chance for each character
CUT_COST = 3
TELLING = 40  # characters; a shorter statement, such as "Not yet.", may mean something else in each place


class Spending:
    def __init__(self, pool: Pool, chances: Mapping[Key, float], room: int) -> None:
        self._pool, self._chances, self.room, self.whole_room = pool, chances, room, room
        self.shown: dict[str, set[int]] = defaultdict(set)
        self.leads: dict[str, int] = {}  # by entry, the statement that it is there for
        self._said: set[str] = set()

    def show(self, entry_id: str, places: Sequence[int]) -> None:
        self.room -= self._cost(entry_id, places)
        self.shown[entry_id].update(places)
        self._said.update(self._wording(entry_id, at) for at in places)

    def show_whole(self, entry_id: str, size: int) -> None:
        room = self.room - size
        self.show(entry_id, range(len(self._pool.statements(entry_id))))
        self.room = room

    def hear(self, quote: str) -> None:
        """Of words that the reply holds elsewhere."""
        self._said.add(_plainly(quote))

    def open(self, entry_id: str) -> None:
        """Every match shows something: its likeliest statement that is not said already."""
        places = range(len(self._pool.statements(entry_id)))
        if places and not self.shown[entry_id]:
            best = max(places, key=lambda at: (self._is_new(entry_id, at), self._chances.get((entry_id, at), 0)))
            self.show(entry_id, self._in_match(entry_id, best))

    def spend(self, matches: Sequence[str], lead_cost: Callable[[Key], int | None]) -> None:
        """`lead_cost` is what a statement takes as a lead, besides its text; None if it may not be one."""
        offers = []
        for key, chance in self._chances.items():
            is_match = key[0] in matches
            if chance < LEAST_CHANCE or (extra := 0 if is_match else lead_cost(key)) is None:
                continue
            places = self._in_match(*key) if is_match else self._with_needs(*key)
            if not is_match and self._cost(key[0], places) > LONGEST_LEAD:  # what governs it stays
                places = [at for at in places if at in (key[1], key[1] + 1, self._pool.statements(key[0])[key[1]].lead)]
            worth = sum(self._chances.get((key[0], at), 0) for at in places if at not in self.shown[key[0]])
            cost = self._cost(key[0], places) + extra
            offers.append((worth / max(cost, 1), key, places, extra))
        closed: set[str] = set()  # a passage gives one lead, and none if its best is said already
        for value, (entry_id, at), places, extra in sorted(offers, key=lambda offer: (-offer[0], offer[1])):
            is_lead = entry_id not in matches
            least = LEAST_VALUE * (1 - self.room / self.whole_room) ** 3
            if value < least or entry_id in closed or (is_lead and len(self.leads) >= MOST_LEADS):
                continue
            if not self._is_new(entry_id, at):
                closed.update([entry_id] if is_lead else [])
            elif self._cost(entry_id, places) + extra <= self.room:
                self.show(entry_id, places)
                self.room -= extra
                if is_lead:
                    closed.add(entry_id)
                    self.leads[entry_id] = at
                    self._run_on(entry_id, RUNNING_ON * value)

    def _run_on(self, entry_id: str, least: float) -> None:
        """A lead takes in the sentence beside it, where that is nearly as good. Its id and source are paid for."""
        shown, statements = self.shown[entry_id], self._pool.statements(entry_id)
        for at, later in ((max(shown) + 1, max(shown) + 1), (min(shown) - 1, min(shown))):
            # A question opens another matter.
            if (chance := self._chances.get((entry_id, at))) and not statements[later].asks:
                cost = self._cost(entry_id, self._with_needs(entry_id, at))
                size = sum(len(self._pool.text(entry_id, held)) for held in shown)
                if chance >= least * cost and cost <= min(self.room, LONGEST_LEAD - size):
                    self.show(entry_id, self._with_needs(entry_id, at))

    def _with_needs(self, entry_id: str, at: int) -> list[int]:
        return [at, *self._pool.statements(entry_id)[at].needs]

    def _in_match(self, entry_id: str, at: int) -> list[int]:
        """An item of a short list comes with the others."""
        needed, fellows = self._with_needs(entry_id, at), self._pool.statements(entry_id)[at].fellows
        others = [other for other in fellows if other not in needed]
        return needed + others if sum(len(self._pool.text(entry_id, n)) for n in others) <= REST_OF_LIST else needed

    def _cost(self, entry_id: str, places: Sequence[int]) -> int:
        new = set(places) - self.shown[entry_id]
        return sum(len(self._pool.text(entry_id, at)) + CUT_COST for at in new)

    def _is_new(self, entry_id: str, at: int) -> bool:
        return self._wording(entry_id, at) not in self._said

    def _wording(self, entry_id: str, at: int) -> str:
        text = _plainly(self._pool.text(entry_id, at))
        return text if len(text) >= TELLING else f"{self._pool.entries[entry_id].headings[-1:]} {text}"


def _plainly(text: str) -> str:
    return " ".join(text.replace("`", "").lstrip("-*+• ").casefold().split())
