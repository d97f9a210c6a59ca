"""Papers that print a number, a date or a sum which belongs to another paper, another payer or another time."""

import pytest

from tests.fields.test_pitfalls import ENGLISH, LETTER, TAXED, read, sure

GAS = f"Tamarack Gas Ltd\nGas bill\n{TAXED}Total    £120.00\n"
COLUMNS = "Invoice number     Invoice date      Due date         Amount      Status\n"
EARLIER = "G-550912           17 Feb 2025       10 Mar 2025      {}     Paid\n"
IDENTITY = ("number", "date", "dueDate")


@pytest.mark.parametrize(
    "listed",
    [
        COLUMNS + EARLIER.format("£162.10"),
        "Billing history\n" + COLUMNS + EARLIER.format("£120.00"),
        "Invoice no. G-550912, issued on 17 Feb 2025, due on 10 Mar 2025, for £162.10",
    ],
)
def test_an_earlier_invoice_gives_a_bill_neither_its_number_nor_its_dates(listed):
    assert read(GAS + listed).fields.keys().isdisjoint(IDENTITY)
    assert sure(ENGLISH + GAS + listed, "number", "date", "total") == ["4410", "2025-03-14", "120.00"]


def test_a_row_with_the_bills_own_total_is_the_bills():
    assert sure(GAS + COLUMNS + EARLIER.format("£120.00"), *IDENTITY) == ["G-550912", "2025-02-17", "2025-03-10"]


def test_a_listed_number_is_kept_as_doubtful_while_the_total_is():
    text = "Tamarack Gas Ltd\nGas bill\nTotal    £100.00 + VAT\n" + COLUMNS + EARLIER.format("£162.10")
    assert "may_be_cited" in read(text).fields["number"].because


def test_a_sum_in_a_block_beside_the_number_does_not_make_it_anothers():
    text = f"Orwell Ltd\nInvoice No: 4410            Previous balance      £88.00\n{TAXED}Total    £120.00"
    assert sure(text, "number") == ["4410"]


def test_the_first_instalment_gives_the_due_date():
    plan = "Part      Due date         Amount\n1         30 March 2025    £60.00\n2         30 April 2025    £60.00"
    assert sure(f"{ENGLISH}{TAXED}Total    £120.00\n{plan}", "dueDate") == ["2025-03-30"]


@pytest.mark.parametrize(
    "text",
    [
        f"Orwell Ltd\nINVOICE\nSupplier invoice no: 55817\n{TAXED}Total    £120.00",
        f"Orwell Ltd\nINVOICE\nLast invoice no: 55817\n{TAXED}Total    £120.00",
        "Ruiz S.L.\nFACTURA\nNº factura anterior: 55817\nBase imponible    100,00\nIVA 21%    21,00\nTotal    121,00 €",
    ],
)
def test_a_word_beside_its_label_can_make_a_number_anothers(text):
    assert "may_be_cited" in read(text).fields["number"].because


@pytest.mark.parametrize(
    ("sums", "net", "tax"),
    [
        ("Subtotal      8,340\nGST 12%       1,001\nTotal         9,341", "8340.00", "1001.00"),
        ("Subtotal      2,000\nCGST 9%       180\nSGST 9%       180\nTotal         2,360", "2000.00", "360.00"),
        ("Net      350\nVAT      70\nTotal    £420.00", "350.00", "70.00"),
        ("Net      350\nVAT      20\nTotal    £420.00", None, None),
    ],
)
def test_a_whole_net_and_tax_count_only_if_they_add_up(sums, net, tax):
    fields = read(ENGLISH + sums).fields
    assert [fields[name].value if name in fields else None for name in ("net", "tax")] == [net, tax]
    assert fields["total"].status == "sure"


@pytest.mark.parametrize("part", ["Flat 6 at 25%    £30.00", "Stage one (25%)    £30.00"])
def test_a_total_of_which_a_percentage_follows_is_doubtful_with_its_net_and_tax(part):
    fields = read(f"{ENGLISH}{TAXED}Total    £120.00\n{part}").fields
    assert (fields["total"].because, fields["total"].alternatives) == (["may_be_shared"], ["30.00"])
    assert fields["net"].because == fields["tax"].because == ["total_is_doubtful"]


def test_a_discount_for_early_payment_is_no_share():
    assert sure(f"{ENGLISH}{TAXED}Total    £120.00\nDiscount of 10% if paid today    £12.00", "total") == ["120.00"]


def test_one_meters_net_and_tax_are_not_surely_the_bills():
    second = "Net    300.00\nVAT 20%    60.00\nTotal    £360.00"
    assert sure(f"{ENGLISH}{TAXED}Total    £120.00\n{second}", "net", "tax", "total") == [None, None, None]


@pytest.mark.parametrize(
    "body", ["Budget billing\nUsed this month    £187.62", "Standing    £32.00\nUnits    £155.62\nUsed    £187.62"]
)
def test_a_plans_monthly_amount_is_not_surely_the_total(body):
    assert "may_be_instalment" in read(f"{ENGLISH}{body}\nAmount due    £140.00").fields["total"].because


@pytest.mark.parametrize(
    "body",
    [
        "Arrears    40.00\nRent    60.00\nNet    100.00\nVAT 20%    20.00\nTotal    £120.00",
        "Balance of March    40.00\nRent for April    80.00\nGrand total    £120.00",
    ],
)
def test_a_total_that_adds_up_arrears_is_doubtful(body):
    assert "may_include_balance" in read(ENGLISH + body).fields["total"].because


@pytest.mark.parametrize("ending", ["", "We are pleased to quote, with payment due on completion."])
def test_a_priced_letter_with_no_title_may_be_a_quote(ending):
    assert read(f"{LETTER}{TAXED}Total    £120.00\n{ending}").fields["total"].because == ["may_be_quote"]


def test_an_invoice_may_speak_of_an_offer():
    assert sure(f"{ENGLISH}{TAXED}Total    £120.00\nWe are happy to quote for more work.", "total") == ["120.00"]


def test_a_ledger_with_a_running_balance_has_no_total():
    ledger = """Date           Details        Debit       Balance
31/05/2025     May clean      360.00      360.00
30/06/2025     June clean     384.00      744.00
Total due     £744.00"""
    assert "total" not in read(LETTER + ledger).fields


def test_a_letter_about_an_old_bill_does_not_take_its_period_for_its_own():
    listed = """Invoice number     Invoice date     Period                       Amount
A-99412            18/03/2025       14/01/2025 - 14/03/2025      £612.00
Total to pay      £612.00"""
    fields = read(LETTER + listed).fields
    assert fields["total"].because == ["may_be_reminder"]
    assert fields["date"].status == "doubtful"


@pytest.mark.parametrize(("payee", "issuer"), [("Mendez Pest Control", None), ("Orwell Heating", "Orwell Boilers Ltd")])
def test_a_letterhead_is_not_surely_the_issuer_if_another_is_to_be_paid(payee, issuer):
    head = "Orwell Boilers Ltd\n4 Mill Lane, Frome BA11 2AB\nTel 01373 400100\nInvoice No: 4410\n"
    foot = f"Make cheques payable to: {payee}\n41 Birch Road, Bath BA1 5QT"
    assert sure(f"{head}{TAXED}Total    £120.00\n{foot}", "issuer") == [issuer]
