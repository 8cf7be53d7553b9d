import subprocess

AUTHOR = "-c", "user.name=test", "-c", "user.email=test@invalid"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
