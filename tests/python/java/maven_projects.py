"""Builds the Maven projects that the Java tests run, into build/java-tests."""

import fcntl
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def classpath_of(project, **properties):
    """Compiles a project if it has changed. Its pom must build into ${lowtide.output}."""
    source = ROOT / project
    output = ROOT / "build/java-tests" / "-".join([project.replace("/", "-"), *properties.values()])
    output.mkdir(parents=True, exist_ok=True)
    listing = output / "classpath.txt"
    with open(output / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        changed = max(
            path.stat().st_mtime for path in [source / "pom.xml", *source.glob("src/**/*")]
        )
        if not listing.exists() or listing.stat().st_mtime < changed:
            listing.unlink(missing_ok=True)
            settings = {"lowtide.output": output, "mdep.outputFile": listing, **properties}
            subprocess.run(
                [
                    *("mvn", "--batch-mode", "--quiet", "--file", source / "pom.xml"),
                    *(f"-D{name}={value}" for name, value in settings.items()),
                    "compile",
                    "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath",
                ],
                check=True,
            )
    return f"{output}/classes:@{listing}"
