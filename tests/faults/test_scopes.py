from tests.support.files import word
from tests.support.service import ok


def test_the_audit_stream_names_no_entity_outside_the_callers_scopes(hands):
    api, (estate, unit, elsewhere) = hands.api, (word() for _ in range(3))
    ok(api.entity("property_unit", unit, parent=("property", estate)))
    moved = hands.add(("a.txt", word()), entityType="party", entityId=elsewhere)
    ok(api.patch(f"/documents/{moved['documentId']}", json={"entityType": "property_unit", "entityId": unit}))
    with api.user("reader", ("property_unit", unit)) as tenant:
        seen = str(tenant.events())
    assert [name for name in (estate, unit, elsewhere) if name in seen] == [unit]
    assert elsewhere in str(api.events(documentId=moved["documentId"]))
