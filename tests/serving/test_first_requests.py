import httpx

from tests.support.market import at_once
from tests.support.servers import Node
from tillwright.runtime import templating


def test_each_set_of_pages_is_built_once_however_many_ask_first(http, monkeypatch):
    built, environment = [], templating.environment

    def recorded(settings, package):
        built.append(package)
        return environment(settings, package)

    monkeypatch.setattr(templating, "environment", recorded)
    replies = at_once(lambda path=path: http.get(path) for path in ["/", "/admin/sign-in"] * 8)
    assert {reply.status_code for reply in replies} == {200}
    assert sorted(built) == ["tillwright.web.admin", "tillwright.web.storefront"]


def test_a_new_process_serves_a_crowd(shop, database_url):
    with Node(database_url, "--no-jobs") as node, httpx.Client(base_url=node.url, timeout=60, trust_env=False) as http:
        replies = at_once(lambda path=path: http.get(path) for path in ["/", "/admin/sign-in"] * 8)
    assert {reply.status_code for reply in replies} == {200}
