"""Stories in which what an owner or a place holds changes: gains, losses and transfers."""

from dataclasses import dataclass, field
from itertools import combinations

from .amounts import Amounts
from .clauses import Clause, Count, add_up, compare
from .grammar import singular
from .plans import add_plan
from .vocabulary import Theme, pairs, split, themes, wording, words
from .world import DeadEndError, Quantity, World, describe

_END = 40  # the stage after the last event


@dataclass
class Stock:
    """One kind of thing with one holder."""

    start: Count
    level: Quantity
    signs: list[str] = field(default_factory=list)

    def change(self, world: World, sign: str, by: Quantity) -> None:
        self.level = world.combine(sign, self.level, by)
        self.signs.append(sign)


class Timeline:
    def __init__(self, world: World, theme: Theme, owned: bool) -> None:
        self.world, self.theme, self.owned = world, theme, owned
        self.amounts = Amounts(world, theme)
        self.present = False
        self.stocks: list[Stock] = []
        self.events: list[tuple[str, Count]] = []
        self.brief = False  # whether "3 of them" could only mean one thing

    def build(self) -> None:
        world = self.world
        second = world.rng.choice(("", "", "", "things", "things", "subject" if self.owned else "things"))
        indirect = world.chance(0.15 if second else 0.3)
        simple = not second and not indirect
        self.present = self.owned and simple and world.chance(0.35)
        self.brief = simple and "dollars" not in self.theme.things and world.chance(0.5)
        world.uses_pronouns_for_things = self.brief
        self._open(second, indirect)
        count = world.rng.choice((1, 1, 1, 2) if indirect else (1, 1, 2, 2, 2, 3) if second else (1, 1, 2, 2, 2, 3, 4))
        if count > 1 and not second and world.chance(0.25):
            self._repeat_event(min(count, 3))
        else:
            for stage in range(1, count + 1):
                if second == "subject" and world.chance(0.6):
                    self._transfer(stage)
                else:
                    self._event(world.rng.choice(self.stocks), stage)
            if not self.owned:
                self._hush_lookalikes()
        self._compare_events()
        self._close(second)

    def _open(self, second: str, indirect: bool) -> None:
        world, theme = self.world, self.theme
        things, when = world.word(theme.things), world.rng.choice(words("at_first"))
        if self.owned:
            clause = Clause(world.lead(theme).mark, "have", things, "", self.present, when, True)
            if second != "subject" and world.chance(0.25):
                verb, tail = self._verb(theme.gain)
                clause = Clause(clause.subject, verb, things, self._tail(tail, clause.subject), self.present)
        else:
            clause = Clause("", "", things, world.word(theme.places), False, when, True)
        clauses = [clause]
        if second == "subject":
            clauses.append(clause._replace(subject=world.person().mark))
        elif second:
            clauses.append(clause._replace(things=world.word(theme.things)))
        for index, each in enumerate(clauses):
            built = indirect and not index
            start = self.amounts.built(each, 0, not second) if built else self.amounts.plain(each, 0, "start")
            self.stocks.append(Stock(start, start.quantity))
        if second:
            compare(world, self.stocks[0].start, self.stocks[1].start, delay=0.3)
            if not indirect and world.chance(0.4):
                add_up(world, [stock.start for stock in self.stocks], second)

    def _verb(self, options: tuple[str, ...]) -> tuple[str, str]:
        """A verb and its tail. No two verbs of an owner's story mean the same, so a question can name an event."""
        for _ in range(4):
            verb, _, tail = (part.strip() for part in self.world.rng.choice(options).partition("_"))
            head = verb.split()[0]
            if self.world.is_new(pairs("synonyms").get(head, head) if self.owned else verb):
                return verb, tail
        raise DeadEndError

    def _tail(self, template: str, owner: str) -> str:
        return template and template.format(relative=f"{owner}P {self.world.word(words('relatives'))}")

    def _event_clause(self, stock: Stock, sign: str) -> Clause:
        holder, theme = stock.start.clause, self.theme
        if self.owned:
            verb, tail = self._verb(theme.gain if sign == "+" else theme.lose)
            return Clause(holder.subject, verb, holder.things, self._tail(tail, holder.subject), self.present)
        verb, _ = self._verb(theme.come if sign == "+" else theme.go)
        return Clause("", verb.format(place=holder.tail.partition(" ")[2], there=holder.tail), holder.things)

    def _sized(self, clause: Clause, stock: Stock, sign: str, stage: int, name: str = "") -> Count:
        limit = int(stock.level.value) - 2 if sign == "-" else self.amounts.limit
        if limit < 2:
            raise DeadEndError
        name = name or ("gain" if sign == "+" else "loss") + ("_brief" if self.brief else "")
        return self.amounts.plain(clause, stage, name, limit)

    def _event(self, stock: Stock, stage: int) -> None:
        world = self.world
        sign = "-" if world.chance(0.58) else "+"
        clause = self._event_clause(stock, sign)
        if sign == "+" and self.owned and not self.brief and self.theme.packs and world.chance(0.15):
            event = self.amounts.built(clause, stage, comparable=False)
        elif sign == "-" and self.owned and world.chance(0.08) and world.is_new("give"):
            stock.change(world, sign, self._handout(clause, stage))
            return
        else:
            event = self._sized(clause, stock, sign, stage)
        stock.change(world, sign, event.quantity)
        self.events.append((sign, event))

    def _handout(self, clause: Clause, stage: int) -> Quantity:
        world = self.world
        takers = world.word(words("takers"))
        slots = clause._replace(verb="give", tail="").slots() | {"takers": takers, "taker": singular(takers)}
        each = world.given(world.number(2, 9), wording("handout"), slots, stage)
        each.companions = (world.given(world.number(2, 7), wording("silent"), slots, stage),)
        return describe(world.combine("*", each, *each.companions), wording("handout_total"), slots)

    def _repeat_event(self, count: int) -> None:
        """The same gain or loss at several times."""
        world, stock = self.world, self.stocks[0]
        sign = world.rng.choice("+-")
        clause = self._event_clause(stock, sign)._replace(present=False)
        if clause.tail or self.present:
            raise DeadEndError
        for stage, time in enumerate(occasions(world, count), 1):
            event = self._sized(clause._replace(tail=time), stock, sign, stage, "dated")
            stock.change(world, sign, event.quantity)
            self.events.append((sign, event))
        add_up(world, [event for _, event in self.events], "tail", "")

    def _transfer(self, stage: int) -> None:
        giver, taker = self.world.rng.sample(self.stocks, 2)
        source, target = giver.start.clause, taker.start.clause
        outward = self.world.chance(0.7)
        verb, _ = self._verb(words("giving" if outward else "taking"))
        subject, tail = (
            (source.subject, f"to {target.subject}o") if outward else (target.subject, f"from {source.subject}o")
        )
        event = self._sized(Clause(subject, verb, source.things, tail, self.present), giver, "-", stage, "loss")
        giver.change(self.world, "-", event.quantity)
        taker.change(self.world, "+", event.quantity)

    def _hush_lookalikes(self) -> None:
        """Birds that flew off also left, so no question singles out one of two departures, or of two arrivals."""
        for (sign, first), (other_sign, second) in combinations(self.events, 2):
            if sign == other_sign and first.clause.things == second.clause.things:
                for event in (first, second):
                    event.quantity.wording = event.quantity.wording.only_told()

    def _compare_events(self) -> None:
        counts = [event for _, event in self.events if event.quantity.wording.ask]
        if self.owned and self.stocks[0].start.clause.verb != "have":
            counts.append(self.stocks[0].start)
        for first, second in combinations(counts, 2):
            if (first.clause.subject, first.clause.things) == (second.clause.subject, second.clause.things):
                difference = compare(self.world, first, second, delay=0.5)
                if difference and self.world.chance(0.7):
                    difference.wording = difference.wording.only_asked()

    def _close(self, second: str) -> None:
        world = self.world
        planned = not second and self.owned and self.theme.packs and len(self.events) < 3 and world.chance(0.3)
        present = self.present or bool(planned) or world.chance(0.6)
        if present == self.present:
            world.ending = _END
        when = "now" if planned else world.rng.choice(words("now" if present else "in_the_end"))
        ends = []
        for stock in self.stocks:
            holder = stock.start.clause
            verb, tail = ("have", "") if self.owned else ("", holder.tail)
            ends.append(Count(Clause(holder.subject, verb, holder.things, tail, present, when), stock.level))
            if stock.signs:
                name = "end_before_plan" if planned else "end" if "-" not in stock.signs else "end_after_loss"
                describe(stock.level, wording(name), ends[-1].clause.slots(), _END)
            if len(stock.signs) > 1 and holder.when and world.chance(0.3):
                self._net_change(stock, ends[-1])
        if second:
            if world.chance(0.6) and (difference := compare(world, ends[0], ends[1])):
                difference.wording = difference.wording.only_asked()
            add_up(world, ends, second).quantity.stage = _END
        elif planned:
            clause, lost = ends[0].clause, self.stocks[0].signs[-1] == "-"
            those = f"the remaining {clause.things}" if lost else f"all {clause.subject}P {clause.things}"
            add_plan(world, self.theme, ends[0].quantity, clause.subject, clause.things, those)

    def _net_change(self, stock: Stock, end: Count) -> None:
        """How far the end is from the start, which follows from the events alone."""
        gains = [event.quantity for sign, event in self.events if sign == "+"]
        losses = [event.quantity for sign, event in self.events if sign == "-"]
        if len(self.stocks) > 1 or len(gains) + len(losses) < len(stock.signs):
            return
        grew = stock.level.value > stock.start.quantity.value
        larger, smaller = (gains, losses) if grew else (losses, gains)
        change = self.world.total(larger)
        for event in smaller:
            change = self.world.combine("-", change, event)
        describe(change, wording("net_change"), end.clause.slots() | {"more": "more" if grew else "fewer"})


def occasions(world: World, count: int) -> tuple[str, ...]:
    """Consecutive times, such as three weekdays."""
    runs = [run for entry in words("occasions") if len(run := split(entry.replace("/", ","))) >= count]
    run = world.rng.choice(runs)
    first = world.rng.randrange(len(run) - count + 1)
    return run[first : first + count]


def owner_timeline(world: World) -> None:
    Timeline(world, world.rng.choice(themes("gain", "lose")), owned=True).build()


def place_timeline(world: World) -> None:
    Timeline(world, world.rng.choice(themes("come", "go")), owned=False).build()
