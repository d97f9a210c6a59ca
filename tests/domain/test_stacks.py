"""What is doubted in a file of several bills, and how much of it is read to find that out."""

from deedbook.domain.fields import facts_of
from deedbook.domain.splitting import starts
from deedbook.domain.splitting.stacks import MOST_BILLS, with_stack_doubts
from tests.fields.typesetting import pages_of
from tests.support.papers import bill


def stack(count):
    bills = (bill("Elm Water Ltd", net=f"{50 + at}.00", number=f"W-{77000 + at}") for at in range(count))
    return [pages_of(it)[0].model_copy(update={"page": number}) for number, it in enumerate(bills, 1)]


def test_what_all_the_bills_of_a_short_stack_state_alike_stays_sure():
    pages = stack(3)
    fields = with_stack_doubts(pages, facts_of(pages[:1])).fields
    assert (fields["issuer"].status, fields["total"].because) == ("sure", ["several_invoices"])


def test_a_long_stack_is_doubted_as_a_whole_from_its_first_bills(monkeypatch):
    pages, read, signs = stack(3 * MOST_BILLS), [], starts.PageSigns
    monkeypatch.setattr(starts, "PageSigns", lambda page: read.append(page.page) or signs(page))
    fields = with_stack_doubts(pages, facts_of(pages[:1])).fields
    assert {"issuer", "total"} <= fields.keys()
    assert all(it.status == "doubtful" and "several_invoices" in it.because for it in fields.values())
    assert max(read) == MOST_BILLS + 2
