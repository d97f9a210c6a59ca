"""A search finds the documents whose fields have most of its words, however many others have some."""

import pytest

from deedbook.projections.rows import Rows
from deedbook.projections.search.catalog import TableCatalog
from deedbook.projections.views import context
from deedbook.projections.views.documents import documents
from deedbook.projections.views.generations import generations
from tests.growth.archive import USERS, fill, id_of

WORDS = {"water": range(100), "march": range(40, 60), "acme": range(52, 55)}


@pytest.mark.parametrize(
    ("refused", "expected"), [((), {50, 52, 53, 54}), (range(41, 60), {40, 90, 80, 70})], ids=["all", "few allowed"]
)
def test_the_best_come_first_and_lesser_ones_stand_in_for_those_that_are_refused(databases, refused, expected):
    fill(databases.tables, range(100))
    with databases.tables.connect() as connection:
        rows = Rows(connection, None, {}, None)
        for number in range(100):
            rows.insert(generations, str(number), document_id=id_of(number), version_id=id_of(number, 1), chunks=1)
            context._put(rows, id_of(number), "fields", {it: 1 for it, holders in WORDS.items() if number in holders})
        rows.flush()
        connection.commit()
    allowed = documents.c.id.not_in([id_of(it) for it in refused])
    found = TableCatalog(databases.tables, USERS["admin"], [allowed]).named_by(WORDS.keys(), 4)
    # Among equals a lease, which every tenth document is, comes before a bill.
    assert set(map(int, found)) == expected
