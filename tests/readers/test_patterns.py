import re
from pathlib import Path

import passtime


def test_no_pattern_repeats_a_group_possessively():
    """Debian 12 has Python 3.11.2, in which such a pattern can match wrongly. `(?>...)` is safe."""
    sources = Path(passtime.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if re.search(r"(?<!\\)\)[?*+]\+", path.read_text())] == []
