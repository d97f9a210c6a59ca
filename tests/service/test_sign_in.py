from tests.support.files import word
from tests.support.service import Api, ok, refused, running

PASSWORD = "correct horse battery"


def browser(api):
    client = Api(api.url, None)
    client.headers["Origin"] = api.url
    return client


def test_a_password_opens_a_session_that_other_pages_cannot_use(api):
    user, client = api.user("editor", password=PASSWORD), browser(api)
    cookie = client.post("/auth/session", json={"name": user.name.upper(), "password": PASSWORD}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert ok(client.entity("party", word()))
    client.headers["Origin"] = "http://127.0.0.1:1"
    assert refused(client.entity("party", word())) == (403, "FORBIDDEN")
    ok(api.patch(f"/admin/users/{user.user_id}", json={"password": "another long password"}))
    assert refused(client.get("/auth/validate")) == (401, "UNAUTHENTICATED")


def test_wrong_passwords_are_limited_and_an_unknown_name_looks_the_same(embedded):
    user, client = embedded.user("reader", password=PASSWORD), browser(embedded)
    for name in (user.name, word()):
        answers = [
            client.post("/auth/session", json={"name": name, "password": it}) for it in ["wrong"] * 5 + [PASSWORD]
        ]
        assert list(map(refused, answers)) == [(401, "UNAUTHENTICATED")] * 5 + [(429, "TOO_MANY_ATTEMPTS")]


def test_a_session_ends_with_its_token_or_on_signing_out(api):
    user, first, second = api.user("reader"), browser(api), browser(api)
    for client in (first, second):
        ok(client.post("/auth/session", json={"token": user.token}))
    stolen = dict(first.cookies)
    ok(first.delete("/auth/session"))
    first.cookies = stolen
    assert [it.get("/auth/validate").status_code for it in (first, second)] == [401, 200]
    ok(api.delete(f"/admin/users/{user.user_id}/tokens/{user.token_id}"))
    assert second.get("/auth/validate").status_code == 401


def test_a_token_is_shown_once_and_stored_hashed(api):
    user, key = api.user("reader"), {"Idempotency-Key": word()}
    token = ok(api.post(f"/admin/users/{user.user_id}/tokens", headers=key))["token"]
    assert refused(api.post(f"/admin/users/{user.user_id}/tokens", headers=key)) == (409, "TOKEN_ALREADY_SHOWN")
    assert token not in repr(list(api.bench.ledger.store.all_entries())) + api.get(f"/admin/users/{user.user_id}").text


def test_the_first_start_makes_a_token_and_a_link_that_works_once(tmp_path):
    with running(tmp_path, admin_token=None) as api:
        admin, link = Api(api.url, api.server.new_token), api.server.sign_in_url.partition("#link=")[2]
        assert [browser(api).post("/auth/session", json={"link": link}).status_code for _ in range(2)] == [204, 401]
        me = f"/admin/users/{admin.json('/auth/validate')['userId']}"
        assert refused(admin.delete(me)) == refused(admin.patch(me, json={"role": "reader"})) == (409, "LAST_ADMIN")
    with running(tmp_path, admin_token=None) as api:
        assert (api.server.new_token, api.server.sign_in_url) == (None, None)
        assert Api(api.url, admin.token).json("/auth/validate")["role"] == "admin"
