"""The values that are found once on a paper, and that every field then draws on."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from deedbook.contracts.pages import Page
from deedbook.domain.fields.amounts import Amount, find_amounts
from deedbook.domain.fields.codes import labelled_codes
from deedbook.domain.fields.dates import Day, find_dates, ranges, settle
from deedbook.domain.fields.identifiers import TaxId, find_ibans, find_supply_codes, find_tax_ids
from deedbook.domain.fields.labels import Label
from deedbook.domain.fields.number_words import Spelled, spelled_numbers
from deedbook.domain.fields.paper import Paper, Placed, Span
from deedbook.domain.fields.regions import currency_marks, regions, regions_signed


class Reading(Paper):
    """A paper with its dates, amounts, codes and region."""

    def __init__(self, pages: Sequence[Page], day_first: bool | None = None, *, for_lease: bool = False) -> None:
        super().__init__(pages, for_lease=for_lease)
        self.pages = pages
        printed = find_dates(self)
        self.regions = regions_signed(self.text)
        self.amounts = find_amounts(self, printed, self.regions)
        self.dates = settle(self, printed, known=day_first, custom=self._customary_order())

    def amounts_in(self, span: Placed) -> list[Amount]:
        first, last = (bisect_left(self.amounts, at, key=lambda one: one.start) for at in (span.start, span.end))
        return self.amounts[first:last]

    def money_in(self, span: Placed) -> list[Amount]:
        """Lists the amounts in a span that have cents or a currency mark."""
        return [one for one in self.amounts_in(span) if one.is_money]

    @cached_property
    def money(self) -> list[Amount]:
        return [one for one in self.amounts if one.is_money]

    @cached_property
    def ibans(self) -> list[tuple[Span, bool]]:
        return list(find_ibans(self))

    @cached_property
    def supply_codes(self) -> list[tuple[Span, bool]]:
        return list(find_supply_codes(self))

    @cached_property
    def codes(self) -> list[tuple[Span, Label]]:
        checked = (span for span, _ in (*self.ibans, *self.supply_codes))
        return list(labelled_codes(self, [*self.dates, *self.money, *checked]))

    @cached_property
    def ranges(self) -> list[tuple[Day, Day]]:
        return ranges(self, self.dates)

    @cached_property
    def currency_codes(self) -> set[str]:
        return {word.upper() for _, _, word in self.words} & regions().keys()

    @cached_property
    def spelled(self) -> list[Spelled]:
        return spelled_numbers(self, 0, len(self.text))

    @cached_property
    def tax_ids(self) -> list[TaxId]:
        """The tax ids. An invoice's number of the same shape passes the check once in ten times, and is none."""
        numbers = {span.start for span, label in self.codes if "number" in label.terms[-1].meanings}
        return [one for one in find_tax_ids(self) if one.is_labelled or one.start not in numbers]

    def _customary_order(self) -> bool | None:
        """Tells whether the day comes first where this paper is from; None if its signs disagree or it has none."""
        if self.languages[0] != "en":
            return None if self.regions[:1] == ["USD"] and not self._marked("EUR") else True
        marks = Counter(amount.mark for amount in self.amounts if amount.mark)
        # Dollars are billed from many countries, so they place no paper.
        marked = [code for mark, _ in marks.most_common(1) for code in currency_marks()[mark]]
        is_telling = marked != ["USD"] and len({regions()[code].day_first for code in marked}) == 1
        places = {*self.regions, *(marked if is_telling else [])}
        orders = {regions()[code].day_first for code in places}
        return orders.pop() if len(orders) == 1 else None

    def _marked(self, currency: str) -> bool:
        return any(amount.mark and currency in currency_marks()[amount.mark] for amount in self.amounts)
