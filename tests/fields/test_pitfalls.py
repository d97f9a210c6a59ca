"""Papers whose most prominent amount, number or date is not their own."""

import pytest

from deedbook.domain.fields import find_fields
from tests.fields.typesetting import pages_of

ENGLISH = "Orwell Boilers Ltd\nInvoice No: 4410\nInvoice date: 14 March 2025\n"
GERMAN = "Brunner Wärme GmbH\nRechnung Nr. 4410\nRechnungsdatum 14.03.2025\n"
LETTER = "Orwell Boilers Ltd                    22 August 2025\n4 Mill Lane, Frome BA11 2AB\n\nDear Ms Cole,\n"
TAXED = "Net    100.00\nVAT 20%    20.00\n"


def read(text):
    return find_fields(pages_of(text, word_boxes=True))


def sure(text, *names):
    fields = read(text).fields
    return [fields[name].value if name in fields and fields[name].status == "sure" else None for name in names]


@pytest.mark.parametrize(
    "body",
    [
        "Our records show that this has not been paid.\nInvoice no.   4410\nInvoice date   14 March 2025\n",
        "Invoice    Date          Amount\n4410       14/03/2025    £70.00\n4502       19/04/2025    £50.00\n",
        "14/03/2025    Invoice    4410    £70.00\n19/04/2025    Invoice    4502    £50.00\n",
        "Date          Due date      Amount\n14/03/2025    14/04/2025    £70.00\n19/04/2025    19/05/2025    £50.00\n",
        "Account number 4471 2290\nWe expect you to use as much as last year. This is not a bill.\n",
    ],
)
def test_a_reminder_or_a_statement_with_no_title_has_its_own_date_and_no_total(body):
    text = f"{LETTER}{body}Total due    £120.00"
    assert read(text).document_type == "other"
    assert sure(text, "date", "total") == ["2025-08-22", None]


@pytest.mark.parametrize(
    "text",
    [
        f"{ENGLISH}{TAXED}Total    £120.00\nIf you have already paid, thank you.",
        "Orwell Boilers Ltd\nINVOICE\nCall-out    £120.00\nTotal    £120.00\nOur records show a new address.",
    ],
)
def test_an_invoice_that_also_reminds_keeps_its_total(text):
    assert sure(text, "total") == ["120.00"]


@pytest.mark.parametrize(
    ("text", "total", "due"),
    [
        (
            GERMAN + "Ihre Kosten    900,00 €\nIhre Vorauszahlung    700,00 €\nNachzahlung    200,00 €",
            "900.00",
            "200.00",
        ),
        (GERMAN + "Ihre Kosten    900,00 €\nIhre Zahlungen    960,00 €\nIhr Guthaben    60,00 €", "900.00", "-60.00"),
        (ENGLISH + TAXED + "Total    120.00\nSolar wallet    -25.00\nFinal amount    95.00", "120.00", "95.00"),
        (ENGLISH + TAXED + "Total supply    120.00\nArrears    30.00\nAmount due    150.00", "120.00", "150.00"),
    ],
)
def test_what_is_left_to_pay_is_not_the_total(text, total, due):
    assert read(text).fields["total"].value == total
    assert sure(text, "amountDue") == [due]


@pytest.mark.parametrize(
    "text",
    [
        "Orwell Ltd\nReceipt\nInvoice number    A81-7\nReceipt number    2291\n" + TAXED + "Total    £120.00",
        "Ruiz S.L.\nRECIBO nº 77\nHe recibido el importe en pago de la factura nº 2025/31\nTotal    84,00 €",
        "Huber GmbH\nQuittung Nr. 552\nBetrag dankend erhalten für Rechnung Nr. 2025-118\nGesamt    84,00 €",
        "Martin SARL\nReçu n° 31\nReçu en règlement de la facture n° F-2025-12\nTotal    84,00 €",
        "Verdi S.r.l.\nRicevuta n. 19\nImporto ricevuto a saldo della fattura n. 204\nTotale    84,00 €",
    ],
)
def test_the_receipt_for_an_invoice_does_not_count_it_again(text):
    assert read(text).fields["total"].because == ["pays_invoice"]


@pytest.mark.parametrize(
    "text",
    [
        "In the spring of 1987 the roof was laid again, and the gutters were replaced at the same time.",
        "Orwell Boilers Ltd came to look at the pump on Monday and said that it would last another winter.",
    ],
)
def test_a_note_has_no_issuer_for_the_names_and_words_that_it_begins_with(text):
    assert "issuer" not in read(text).fields


def test_a_tills_receipt_may_call_its_own_number_an_invoices():
    assert sure(f"Orwell Ltd\nRECEIPT\nInvoice No: 4410\n{TAXED}Total    £120.00", "total") == ["120.00"]


def test_untaxed_items_with_a_reminder_and_no_title_are_doubtful():
    text = f"{ENGLISH}Valve    70.00\nPump    50.00\nTotal    £120.00\nIf you have already paid, thank you."
    assert read(text).fields["total"].because == ["may_be_reminder"]


def test_an_amount_due_after_an_unknown_deduction_is_doubtful():
    total = read(ENGLISH + "Works    900.00\nStage one    700.00\nAmount due    200.00").fields["total"]
    assert (total.status, total.because[0]) == ("doubtful", "may_include_balance")


def test_a_total_in_an_items_brackets_is_not_the_papers():
    assert sure(ENGLISH + "Dues    92.50\nRoof (part 3, total 600.00)    50.00", "total") == [None]


def test_one_of_two_taxes_is_not_sure():
    assert sure(ENGLISH + "Net    100.00\nGST 5%    5.00\nXYZ 8%    8.00\nTotal    113.00", "tax") == [None]


def test_an_accountants_brackets_make_a_credit():
    text = ENGLISH + "Subtotal    ($100.00)\nSales tax 8%    ($8.00)\nTotal    ($108.00)"
    assert sure(text, "net", "total") == ["-100.00", "-108.00"]


def test_a_refunded_total_may_be_a_credit():
    total = read(ENGLISH + TAXED + "Total refund    120.00").fields["total"]
    assert (total.because, total.alternatives) == (["may_be_credit"], ["-120.00"])


def test_a_credit_note_does_not_take_the_number_or_the_date_of_its_invoice():
    text = (
        "Brunner GmbH\nDatum: 27.05.2025\nStornorechnung Nr. S-91\nWir stornieren die Rechnung Nr. 4410 vom 14.03.2025."
    )
    assert sure(text + "\nGesamtbetrag    119,00 €", "number", "date") == ["S-91", "2025-05-27"]


def test_a_code_that_fills_its_cell_keeps_all_its_groups():
    text = f"Orwell Ltd\nBill reference      M071 4Q\nAccount number      GB 2210 4471\n{TAXED}Total    120.00"
    assert sure(text, "number", "account") == ["M071 4Q", "GB 2210 4471"]


def test_a_state_is_no_legal_form_and_a_legal_form_is_no_label():
    text = f"Summit Supply Co.\n900 Industrial Way, Denver, CO 80216\nInvoice No: 4410\n{TAXED}Total    120.00"
    assert sure(text, "issuer", "account") == ["Summit Supply Co.", None]


def test_a_firm_in_the_address_window_is_not_surely_the_issuer():
    head = f"{'Studio Conti':50}Olmi S.r.l.\n{'Via Volta 60, 22100 Como':50}Via Olmi 14, 22100 Como\n"
    assert sure(head + "Fattura n. 41 del 18/06/2025\nTotale    120,00 €", "issuer") != ["Olmi S.r.l."]


def test_a_tenants_birthday_is_not_the_leases_date():
    text = """Mietvertrag
Vermieter: Ingrid Sauter
Mieter: Jonas Brandt, geb. 14.06.1991
Das Mietverhältnis beginnt am 01.04.2025. Die Miete beträgt monatlich 840,00 €.
Lindau, den 20.03.2025"""
    assert read(text).fields["date"].value == "2025-03-20"


def test_a_table_of_taxes_is_added_up_though_its_rates_have_no_sign():
    table = "Net         % VAT       VAT\n478.00      20.00       95.60\n120.00      5.00        6.00\n"
    assert sure(f"{ENGLISH}{table}Total    699.60", "net", "tax") == ["598.00", "101.60"]


def test_a_total_before_an_earlier_balance_is_the_papers_own():
    text = ENGLISH + "Lift    80.00\nStairs    40.00\nTotal this call    120.00\nArrears    30.00\nAmount due    150.00"
    assert sure(text, "total", "amountDue") == ["120.00", "150.00"]


def test_the_number_of_a_deducted_invoice_is_not_the_papers():
    text = f"Orwell Ltd\nINVOICE\nLess deposit, invoice no. 144    -50.00\n{TAXED}Total    120.00"
    assert "number" not in read(text).fields


def test_a_letter_that_is_dated_well_after_its_invoice_may_be_a_reminder():
    fields = read(LETTER + "Invoice 4410 dated 14 March 2025\nPlease settle this soon.\nAmount due    £120.00").fields
    assert fields["total"].because == ["may_be_reminder"]
    assert fields["date"].status == "doubtful"


@pytest.mark.parametrize("rent", ["1 500 euros", "1\u202f500 EUR", "€ 1 500", "€1 500"])
def test_thousands_that_a_space_sets_apart_are_not_lost(rent):
    text = f"""BAIL COMMERCIAL
Le bailleur : Hélène Fabre
Le locataire : Lucas Meyer
Le bail est consenti pour une durée de trois ans à compter du 1er juillet 2025.
Le loyer mensuel est de {rent}."""
    assert sure(text, "rent") == ["1500.00"]


@pytest.mark.parametrize(
    ("printed", "total"),
    [
        ("1 250.00", "1250.00"),
        ("1 250.50 CHF", "1250.50"),
        ("SEK 12 500", "12500.00"),
        ("12 500 SEK", "12500.00"),
        ("1 250,5 €", "1250.50"),
        ("1 250€50", "1250.50"),
        ("Fr. 1 250.50", None),
        ("1 250 € 50", None),
        ("£1.2m", None),
        ("- £129.60", None),
        ("£129.60 in credit", None),
    ],
)
def test_a_total_is_read_whole_and_with_its_sign_or_is_not_sure(printed, total):
    assert sure(f"{ENGLISH}Total      {printed}", "total") == [total]


def test_the_one_other_name_over_an_address_is_surely_the_recipient():
    head = "Orwell Boilers Ltd\n4 Mill Lane, Frome BA11 2AB\nTel 01373 400100\n\n\n\n\n"
    window = "Harbour Lettings Ltd\n14 Elm Street\nBath BA1 5QT\n"
    assert sure(f"{head}{window}Invoice No: 4410\n{TAXED}Total    120.00", "recipient") == ["Harbour Lettings Ltd"]


@pytest.mark.parametrize(
    ("wording", "rent"),
    [
        ("£900", "900.00"),
        ("£5,400 per half year", "900.00"),
        ("£10,800 p.a.", "900.00"),
        ("£300 per fortnight", None),
        ("£900 bi-weekly", None),
        ("£2,400 every three months", None),
        ("£5,400 for the six months", None),
        ("£3,000 per term", None),
        ("£25 per square foot per month", None),
    ],
)
def test_a_rent_for_another_period_is_converted_or_is_not_sure(wording, rent):
    text = f"""TENANCY AGREEMENT
This agreement is made on 14 March 2025 between Ann Lee (the Landlord) and Bo Chan (the Tenant).
The term is 12 months from 1 April 2025.
The rent is {wording}"""
    assert sure(text, "rent") == [rent]


@pytest.mark.parametrize(
    ("body", "doubt"),
    [
        ("CANCELLED\nTotal    £120.00", "may_be_void"),
        ("Draft invoice\nTotal    £120.00", "may_be_void"),
        ("Total    £100.00 + VAT", "may_exclude_tax"),
        ("Total    £100.00 plus VAT", "may_exclude_tax"),
    ],
)
def test_a_total_that_is_not_what_is_owed_is_doubtful(body, doubt):
    assert read(ENGLISH + body).fields["total"].because == [doubt]


def test_a_buildings_total_is_not_surely_the_owners_share():
    assert sure(ENGLISH + "Total    £9,000.00\nYour share (5%)    £450.00", "total") != ["9000.00"]


@pytest.mark.parametrize(("total", "currency"), [("120.00", "GBP"), ("120.00 THB", None), ("₺120.00", None)])
def test_the_address_gives_the_currency_only_of_an_unmarked_total(total, currency):
    assert sure(f"{ENGLISH}4 Mill Lane, Frome BA11 2AB\nTotal      {total}", "currency") == [currency]


@pytest.mark.parametrize(
    "numbered", ["Invoice number: {}", "Invoice number     Invoice date\n{}         14 March 2025"]
)
def test_an_invoices_number_that_passes_a_tax_ids_check_is_no_tax_id(numbered):
    fields = read(f"Acme Water Ltd\nWater bill\n{numbered.format('W-20601597')}\nTotal 84.00 EUR").fields
    assert fields["number"].value == "W-20601597" and "issuerTaxId" not in fields
