"""What only Java's compiler refuses. No checker is asked, so each rule here is a sure one."""

from __future__ import annotations

from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.reached import Reached


def find(changes: ChangeSet, spread: Reached, known: list[Break]) -> list[Break]:
    """Those on lines that have no sure break among the `known`."""
    changed = [file for path, file in changes.files.items() if path.endswith(".java")]
    if not changed:
        return []
    # Imported here, so that a change in another language does not pay for these modules.
    from gitnexus_kit.analysis.breaking.java import imports, neighbours
    from gitnexus_kit.analysis.breaking.java.demands import Demands

    breaks = list(imports.find(changes, changed))
    breaks += neighbours.find(changes, list(spread.all_files()))
    demands = Demands(changes, spread)
    for file in spread.all_files():
        breaks += demands.in_file(file)
    told = {(each.path, each.line) for each in known if each.is_sure}
    return [each for each in breaks if (each.path, each.line) not in told]
