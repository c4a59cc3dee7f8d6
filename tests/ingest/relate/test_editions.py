import csv

from tests.samples import pdf_file, word_file, workbook
from tests.support import inside, pages

SENTENCES = [
    "Count the drawer before each shift begins.",
    "Two people carry the takings upstairs.",
    "Report any shortfall to the duty manager.",
]


def page(title, amount, opening=""):
    return f"# {title}\n\n{opening}\n\n{' '.join(SENTENCES)} The float is £{amount}."


def word(title, amount, saved=None, opening=()):
    return word_file([*opening, "# Purpose", *SENTENCES, "# Float", f"The float is £{amount}."], title, saved)


def table(amount):
    return f"item,rule\nTill float,£{amount}\nSafe limit,£900\nBanking day,Monday\n"


def same_name(title, old, new):
    return {old: page(title, 100), new: page(title, 150)}


# The older comes first.
EDITIONS = {
    "versions": same_name("Tills", "Tills v9.md", "Tills v10.md"),
    "letters": same_name("Counting", "counting rev A.md", "counting_RevB.md"),
    "unmarked": same_name("Drawers", "Drawers.md", "Drawers rev B.md"),
    "final": same_name("Takings", "Takings.md", "Takings FINAL.md"),
    "a name": {"Floats OLD.docx": word("Floats", 100, "2024-01-02"), "Floats.docx": word("Floats", 150, "2024-01-01")},
    "a folder": same_name("Banking", "archive/banking.md", "finance/banking.md"),
    "years": {"Fees 2023.md": page("Fees 2023", 100), "Fees 2024.md": page("Fees 2024", 150)},
    "a year": {"Hire 2023.docx": word("Hire", 100), "Hire.docx": word("Hire", 150, "2025-01-01")},
    "saved": {"Cash.docx": word("Cash", 100, "2022-01-01"), "Cash (1).docx": word("Cash", 150, "2025-01-01")},
    "header": {"a.md": page("Safe rules", 100, "Revision: 2\nOwner: HR"), "b.md": page("Safe rules", 150, "Issue 3")},
    "formats": {"Coins v1.pdf": pdf_file(["Coins", *SENTENCES]), "Coins v2.docx": word("Coins", 150)},
    "a final version": same_name("Change", "Change v2.md", "Change v2 FINAL.md"),
    "spellings": same_name("Incident reporting", "Incident_reporting_v1_2.md", "Incident reporting v1.3 AB.md"),
    "months apart": same_name("Bag policy", "Bag policy 2023-01.md", "20230601_Bag policy.md"),
    "a table of issues": {
        "Gates v2.md": page("Gates", 100),
        "Gates.md": page("Gates", 150, "| Issue | Date |\n|---|---|\n| 2 | May 2022 |\n| 3 | May 2025 |"),
    },
    "a stray copy": {
        "staff/rota/Locks.md": page("Locks", 100, "Rev B 10/21"),
        "safety/Locks.md": page("Locks", 150, "Rev C 11/24"),
    },
    "dated names": same_name("Deliveries", "Deliveries_2022-11-14.md", "Deliveries_2025-04-07.md"),
    "fiscal years": {"RateCard_FY24.csv": table(100), "RateCard_FY25.csv": table(150)},
    "footers": {
        f"{name}.docx": word_file([*SENTENCES, f"The float is £{year}."], "Terms", footer=f"Acme | rev. 03/{year}")
        for name, year in (("Terms USE THIS ONE", 20), ("Terms", 24))
    },
    "a longer name": {
        "Safes first go.docx": word("Safes", 100, "2022-01-01"),
        "Safes.docx": word("Safes", 150, "2025-01-01"),
    },
    "two sheets": {
        f"{name}.xlsx": workbook(S=[[f"Prices from 1 May {year}"], [], *csv.reader(table(year).splitlines())])
        for name, year in (("CURRENT PRICES", 2023), ("Price list", 2025))
    },
    "stamps": {
        f"Porters v{n}.md": page("Porters", n, f"Acme Stores Limited. Version {n}, February 202{n}.") for n in (2, 3)
    },
    "captions": {
        f"{name}.md": page("Depot directory", year, f"For all who work in the depot. Issued April {year}.")
        for name, year in (("numbers", 2023), ("who to ring", 2025))
    },
    "one subject": {f"Lathe v{n}.md": page("Lathe", n, "Machine: lathe 2") for n in (1, 2)},
    "other rows": {f"stock_v{n}.csv": table(n).replace("item", "product") + f"Bag {n},£1\n" for n in (1, 2)},
    "one caption": {
        f"{name}.txt": f"Spending limits\n\nThese limits apply from 1 May {year}.\n\n{' '.join(SENTENCES)}"
        for name, year in (("delegation", 2022), ("who signs", 2024))
    },
    "slashes": {
        f"{name}.docx": word_file([*SENTENCES, f"The float is £{n}."], "Voids", footer=f"Voids / Issue {n} / Acme")
        for name, n in (("Voids FINAL", 1), ("Voids (2)", 2))
    },
    "another name": {
        "Cashing up.docx": word("Cashing up", 100, "2022-01-01"),
        "Tuesday talk.docx": word("Cashing up", 150, "2025-01-01"),
    },
    "another name and folder": {
        "shop/tills/to print.md": page("Voucher rules", 100, "Issued 8 May 2022"),
        "office/Vouchers.md": page("Voucher rules", 150, "Issued 8 May 2025"),
    },
    "tables": {"limits_v1.csv": table(100), "limits_v2.csv": table(150)},
}
NO_EDITIONS = {
    "copies": {"Keys.docx": word("Keys", 100, "2022-01-01"), "Keys (1).docx": word("Keys", 100, "2025-01-01")},
    "no order": same_name("Alarms", "Alarms.md", "Alarms (1).md"),
    "boilerplate": {
        "Grievances.docx": word("Grievance policy", 100, opening=["Effective 1 May 2022"]),
        "Discipline.docx": word("Discipline policy", 150, opening=["Effective 1 May 2024"]),
    },
    "minutes": {f"Minutes {year}.md": page(f"Minutes, 3 May {year}", year) for year in (2023, 2024)},
    "months": {f"takings 2024-0{n}-01.csv": table(n) for n in (1, 2)},
    "releases": {
        f"v3.{n}.md": page("Accessibility checklist", n, f"Version: 3.{n}\nDate: 202{n}-01-01") for n in (1, 2)
    },
    "a product": {f"Acme 2.{n} guide.md": page(f"Acme 2.{n} guide", n, f"Date: 202{n}-01-01") for n in (1, 2)},
    "its reports": {f"audit-v{n}.md": page(f"Conformance report v{n}", n) for n in (1, 2)},
    "its pages": {
        f"pager v{n}.md": page(f"Pager v{n}", n, f"In v{n} the siren sounds {n} times a day.") for n in (1, 2)
    },
    "its folders": {f"v{n}/setup.md": page("Setup guide", n, f"Date: 202{n}-01-01") for n in (1, 2)},
    "two sites": {
        f"{site}/Fire plan v{n}.md": page("Fire plan", n, f"This covers the shop in {site}.")
        for n, site in enumerate(("Leeds", "York"), 1)
    },
    "two buildings": {
        f"{age} barn plan.docx": word(f"{age} barn plan", n, f"202{n}-01-01") for n, age in enumerate(("Old", "New"))
    },
    "two tenants": {
        f"{n}.md": page("Tenancy agreement", n, f"Date: 202{n}-01-01\n\nThe tenant is {firm}.")
        for n, firm in enumerate(("Acme", "Globex"))
    },
    "a working copy": {
        "Vaults.docx": word("Vaults", 100, "2022-01-01"),
        "Vaults with my notes.docx": word("Vaults", 150, "2025-01-01"),
    },
    "a variant": {
        "Induction.docx": word("Induction", 100, "2022-01-01"),
        "Warehouse.docx": word("Induction", 150, "2025-01-01", ["Boots are worn in the warehouse."]),
    },
    "one template": {
        f"{name}.docx": word("Event sheet", n, f"2024-0{n}-01") for n, name in enumerate(("Fair", "Gala"), 1)
    },
    **{
        f"two subjects {n}": {
            f"{name}.md": page("Working rules", at, opening.format(subject))
            for at, (name, subject) in enumerate(zip(("Rules", "Rules NEW"), subjects, strict=True))
        }
        for n, (opening, *subjects) in enumerate(
            [
                ("**Machine:** {}", "lathe 2", "bandsaw"),
                ("| Supplier | {} |\n|---|---|", "Acme", "Globex"),
                ("This agreement is between Acme Stores and {}.", "Initech", "Globex"),
                ("For the week ending {}", "4 May", "11 May"),
            ]
        )
    },
    "unfinished": {"Cakes.md": page("Cakes", 100), "Cakes new.md": page("Cakes", "XX")},
    "not yet issued": {"Plots.md": page("Plots", 100, "Issued March 2024"), "Plots new.md": page("Plots", 150)},
    "one letterhead": {
        f"{name}.txt": f"Acme Stores\n\nIssued 1 May {year}\n\n{' '.join(SENTENCES)} Ask for {name}."
        for name, year in (("refunds", 2022), ("deposits", 2024))
    },
    "one site's own": {
        "Scotland/Night rules v1.md": page("Night rules", 100, "For staff in Scotland."),
        "Night rules v3.md": page("Night rules", 150),
    },
    "its title": {f"form v4.{n}.md": page(f"Acme VPAT v4.{n}", n) for n in (1, 2)},
    "its years": {f"Server {n} setup guide.md": page(f"Server {n} setup guide", n) for n in (2019, 2022)},
    "days": {f"Opening checklist 2024-03-0{n}.md": page("Opening checklist", n) for n in (4, 5)},
    "accounts": {f"Accounts {year}.md": page("Annual accounts", year) for year in (2022, 2023)},
    "codes": {f"SOP-{n}.md": page(f"SOP-{n} procedure", n) for n in (2001, 2002)},
    "systems": {
        f"install-{name}.md": page("Installation guide", n, f"Updated: 202{n}-01-01")
        for n, name in enumerate(("linux", "windows"))
    },
    "a subfolder": {
        f"{place}expenses.md": page("Expenses policy", n, f"Updated: 202{n}-01-01")
        for n, place in enumerate(("contractors/", ""))
    },
    "site folders": same_name("Flood plan", "Leeds/Flood plan v1.md", "York/Flood plan v2.md"),
    "a new thing": {f"{name} checklist.txt": page(name, len(name)) for name in ("Starter", "New starter")},
    "a coming year": {f"Dues list {year}.md": page(f"Dues and fees {year}", year) for year in (2024, 2094)},
    "next year": {f"Tariff {year}.md": page("Tariff", year, f"Effective 1 May {year}") for year in (2024, 2124)},
}


def test_editions_are_ordered_and_series_are_not(folder):
    cases = EDITIONS | NO_EDITIONS
    edges = folder.relate({f"{case}/{name}": content for case in cases for name, content in cases[case].items()})
    expected = {(f"{case}/{new}", f"{case}/{old}") for case, (old, new) in EDITIONS.items()}
    assert {edge[2:] for edge in edges if edge[0] == "supersedes"} == expected
    rows = pages(
        folder.container.explore, "rows", entityType="Document", filters=[{"field": "standing", "value": "outdated"}]
    )
    assert {inside(row.id) for row in rows} == {old for _, old in expected}
    assert folder.entries("boilerplate/Grievances.docx")[1].provenance.section_header == "Grievance policy > Purpose"


def test_a_draft_retires_nothing_and_the_chain_closes_over_it(folder):
    names = ["Policy v1.md", "Policy v2 FINAL.md", "Policy v3 DRAFT.md"]
    files = {name: page("Cash policy", 100 + n) for n, name in enumerate(names)}
    assert folder.relate({**files, "Copy of Policy v1.md": files[names[0]]}) == [
        ("supersedes", "document", names[1], "Copy of Policy v1.md"),
        ("supersedes", "document", names[1], names[0]),
    ]
    assert folder.found("the float is £102") == [names[1], "Copy of Policy v1.md", names[2]]
    folder.container.mark(names[2], "current")
    assert ("supersedes", "document", names[2], names[1]) in folder.edges()
    folder.container.mark(names[1], "draft")
    assert {edge[2:] for edge in folder.edges()} == {
        (names[2], names[0]),
        (names[2], names[1]),
        (names[2], "Copy of Policy v1.md"),
    }
