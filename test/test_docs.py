import re
import runpy

from scenes import ROOT


def test_the_config_and_the_parameters_page_match_the_settings():
    for path, make in runpy.run_path(str(ROOT / "docs/generate.py"))["FILES"].items():
        assert path.read_text("utf-8") == make(), "run python docs/generate.py"


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
