"""Install a program from conda-forge, without root and without conda.

python scripts/conda_forge.py FOLDER PACKAGE
"""

import asyncio
import sys

import rattler


async def install(folder: str, package: str) -> None:
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=system)
    await rattler.install(records, folder, execute_link_scripts=False, show_progress=False)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        asyncio.run(install(*sys.argv[1:]))
    except Exception as error:  # rattler's errors share no other base
        sys.exit(f"{sys.argv[2]} could not be installed from conda-forge: {error}")
