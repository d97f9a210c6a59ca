"""Are the read tables what a fresh replay gives?"""

from contracts.api.health import Finding
from projections.replay import differences
from projections.tables import ReadTables
from projections.views import all_projections


def check_tables(tables: ReadTables) -> list[Finding]:
    if tables.position() > tables.store.head():
        remedy = "They are of another or a later log. Stop the service, drop the table `progress`, and start it."
        return [Finding(code="TABLES_AHEAD_OF_LOG", subject="the read tables", remedy=remedy)]
    owners = {table.name: it.name for it in all_projections() for table in it.tables}
    return [
        Finding(
            code="TABLE_DIFFERS", subject=f"{count} rows of {table}", remedy=f"Run `deedbook replay {owners[table]}`."
        )
        for table, count in differences(tables, all_projections()).items()
    ]
