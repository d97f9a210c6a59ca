"""A page of a list is the same whichever way it is found, and costs no more in a larger archive."""

from contextlib import closing

import pytest
from sqlalchemy import select

from deedbook.adapters.databases.opening import open_databases
from deedbook.contracts.api.documents import DocumentFilter
from deedbook.ops.settings import Settings
from deedbook.projections import filtering
from deedbook.projections.queries import paging
from deedbook.projections.queries.documents import get_document, list_documents, selected
from deedbook.projections.queries.duplicates import copies_of
from deedbook.projections.rights import entities
from deedbook.projections.views.documents import SORTED_BY, documents, in_scopes
from tests.growth.archive import DOCUMENT_FILTERS, INSTALLATION, SORTS, USERS, fill, id_of, reads
from tests.support.deployments import empty_database


def scale_down(monkeypatch, few):
    monkeypatch.setattr(filtering, "ROUNDS", ((0, few), (few, 8 * few), (8 * few, 32 * few)))


def test_pages_hold_every_match_once_and_in_order(databases, monkeypatch):
    scale_down(monkeypatch, 12)
    fill(databases.tables, range(300))
    users = list(USERS.values())
    cases = [(sort, {}) for sort in SORTS] + [(SORTS[at % 12], it) for at, it in enumerate(DOCUMENT_FILTERS)]
    with databases.tables.connect() as connection:
        for at, (sort, filters) in enumerate(cases):
            user, wanted = users[at % 3 if filters else 1], DocumentFilter(sort=sort, limit=29, **filters)
            by = SORTED_BY.get(sort.removeprefix("-"), "position")
            rows = sorted(
                connection.execute(selected(connection, user, INSTALLATION, wanted)), key=lambda it: -it.position
            )
            valued = [row for row in rows if getattr(row, by) is not None]
            valued.sort(key=lambda row: getattr(row, by), reverse=sort.startswith("-"))
            pages = [list_documents(connection, user, INSTALLATION, wanted)]
            while cursor := pages[-1].next:
                pages.append(
                    list_documents(connection, user, INSTALLATION, wanted.model_copy(update={"cursor": cursor}))
                )
            expected = [row.id for row in [*valued, *(row for row in rows if getattr(row, by) is None)]]
            assert [it.document_id for page in pages for it in page.items] == expected, (sort, filters)


def test_a_documents_original_is_the_same_alone_as_in_any_list(databases):
    fill(databases.tables, range(100))
    first, its_copy, ruled, copy_of_ruled = (id_of(number) for number in (1, 2, 31, 32))
    admin = USERS["admin"]
    with databases.tables.connect() as connection:
        connection.execute(documents.update().where(documents.c.id == ruled).values(ruled=True, duplicate_of=its_copy))
        originals = [get_document(connection, admin, it).duplicate_of for it in (its_copy, ruled, copy_of_ruled)]
        assert originals == [first] * 3
        assert {copy for _, copy in copies_of(connection, admin, [first])} == {first, its_copy, ruled, copy_of_ruled}


def test_a_sorted_list_goes_on_when_a_row_is_erased_while_its_page_is_put_together(databases, monkeypatch):
    fill(databases.tables, range(100))
    wanted, erased = DocumentFilter(sort="title", limit=5), []

    def erasing_the_last(connection, *arguments):
        rows = filtering.first_rows(connection, *arguments)
        if not erased:
            erased.append(rows[-1].id)
            connection.execute(documents.update().where(documents.c.id == rows[-1].id).values(erased=True))
        return rows

    monkeypatch.setattr(paging, "first_rows", erasing_the_last)
    with databases.tables.connect() as connection:
        during, after = (list_documents(connection, USERS["admin"], INSTALLATION, wanted) for _ in range(2))
    assert after.next and during == after


def test_every_read_gives_the_same_by_lookups_as_by_testing_each_row(databases, monkeypatch):
    fill(databases.tables, range(300))

    def answers(rounds):
        monkeypatch.setattr(filtering, "ROUNDS", rounds)
        monkeypatch.setattr(filtering, "FEW", 1000 if rounds else 0)
        with databases.tables.connect() as connection:
            steady, counting = reads(connection, USERS["one property"], databases.store, limit=3)
            return {name: read() for name, read in (steady | counting).items() if not name.startswith("documents")}

    assert answers([(0, 1000)]) == answers([])


def steps_of_reads(databases, user):
    """Counts the instructions that SQLite runs for each read, in hundreds."""
    steps = {}
    with databases.tables.connect() as connection:
        ticks = []
        connection.connection.driver_connection.set_progress_handler(lambda: ticks.append(1), 100)
        for name, read in reads(connection, user, databases.store, limit=5)[0].items():
            ticks.clear()
            read()
            steps[name] = len(ticks)
    return steps


@pytest.fixture(scope="module")
def two_sizes(tmp_path_factory):
    with (
        closing(open_databases(Settings(data=tmp_path_factory.mktemp("small")))) as small,
        closing(open_databases(Settings(data=tmp_path_factory.mktemp("large")))) as large,
    ):
        fill(small.tables, range(2500))
        fill(large.tables, range(7500))
        yield small, large


@pytest.mark.parametrize("who", ["admin", "one property"])
def test_no_read_costs_half_as_much_again_in_an_archive_of_three_times_the_size(two_sizes, who, monkeypatch):
    scale_down(monkeypatch, 110)
    small, large = (steps_of_reads(it, USERS[who]) for it in two_sizes)
    assert {name: (small[name], steps) for name, steps in large.items() if steps > 1.5 * small[name] + 20} == {}


def test_a_filter_with_few_matches_costs_the_same_however_many_entities_a_scope_has(two_sizes, monkeypatch):
    scale_down(monkeypatch, 110)
    small, large = (steps_of_reads(it, USERS["half of all"]) for it in two_sizes)
    narrow = [name for name in large if any(it in name for it in ("property-2", "nobody", "photo", "failed"))]
    assert len(narrow) > 15
    assert {name: (small[name], large[name]) for name in narrow if large[name] > 1.5 * small[name] + 20} == {}


def test_a_filter_by_an_entity_above_or_beside_a_users_scopes_matches_only_within_them(databases):
    fill(databases.tables, range(500))

    def listed(who, type_, id):
        wanted = DocumentFilter(entity_type=type_, entity_id=id, limit=200)
        return [it.document_id for it in list_documents(connection, USERS[who], INSTALLATION, wanted).items]

    with databases.tables.connect() as connection:
        own = listed("admin", "property", "property-2")
        assert own and listed("one property", "party", "portfolio") == own
        # Two of its documents have an additional link into the user's property.
        assert listed("admin", "property", "property-3") and not listed("one property", "property", "property-3")


@pytest.mark.full
def test_postgresql_tests_a_row_against_a_large_scope_by_a_hash(tmp_path):
    with empty_database() as url, closing(open_databases(Settings(data=tmp_path, database_url=url))) as databases:
        fill(databases.tables, range(100))
        [root] = USERS["half of all"].scopes
        properties = [{"ref": f"p{it}", "parent": root} for it in range(300)]
        units = [{"ref": f"u{it}", "parent": f"p{it // 10}"} for it in range(3000)]
        with databases.tables.connect() as connection:
            connection.execute(entities.insert(), properties + units)
            connection.exec_driver_sql("ANALYZE entities; SET LOCAL work_mem = '64kB'")
            query = select(documents.c.id).where(in_scopes(USERS["half of all"]))
            sql = query.compile(connection, compile_kwargs={"literal_binds": True})
            plan = "\n".join(connection.exec_driver_sql(f"EXPLAIN {sql}").scalars())
    assert "(hashed SubPlan" in plan and "(SubPlan" not in plan
