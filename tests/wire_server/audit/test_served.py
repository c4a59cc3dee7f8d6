import json

import anyio
from mcp import Client, StdioServerParameters

from tests.support import WIRE, RawClient, environment, wire, wire_json
from tests.wire_server.audit.reading import JIRA, TRELLO, finding


def test_a_client_audits_with_two_small_cards_a_prompt_and_a_manual(office):
    async def audit():
        arguments = [*WIRE[1:], "serve", "-c", str(office.location)]
        async with Client(
            StdioServerParameters(command=WIRE[0], args=arguments, env=environment(WIRE_AUDIT=1))
        ) as client:
            shown = (await client.call_tool("wire_audit", {})).structured_content
            report = {"round": shown["round"], "findings": json.dumps([finding(shown["entries"], TRELLO, JIRA)])}
            return (
                (await client.list_tools()).tools,
                (await client.call_tool("wire_report", report)).structured_content,
                (await client.get_prompt("audit_conflicts")).messages[0].content.text,
                (await client.read_resource("wire://manual/wire_audit")).contents[0].text,
            )

    tools, reported, prompt, manual = anyio.run(audit)
    assert [tool.name for tool in tools[3:]] == ["wire_audit", "wire_report"]
    cards = [{"name": t.name, "description": t.description, "inputSchema": t.input_schema} for t in tools[3:]]
    assert len(json.dumps(cards)) <= 2500
    assert [(t.annotations.read_only_hint, t.annotations.destructive_hint) for t in tools[3:]] == [
        (True, False),
        (False, False),
    ]
    assert reported["progress"] == {"rounds": 1, "roundsLeft": 0, "findings": 1}
    assert ("wire_report" in prompt, "merely differ" in manual) == (True, True)


def test_a_finding_outlives_a_kill_and_the_command_line_can_withdraw_it(office, tmp_path):
    where = ("-c", office.location)
    with RawClient("serve", "--audit", *where) as client:
        shown = client.call("wire_audit")
        found = finding(shown["entries"], TRELLO, JIRA)
        [edge_id] = client.call("wire_report", round=shown["round"], findings=[found])["recorded"]
        client.process.kill()
    listed = wire("edges", *where).stdout
    assert [words in listed for words in (edge_id, "reason  Two systems.", "Audited:")] == [True] * 3
    (tmp_path / "report.json").write_text(json.dumps({"findings": [found | {"sure": False}]}), encoding="utf-16")
    assert wire_json("report", tmp_path / "report.json", *where)["progress"]["unsure"] == 1
