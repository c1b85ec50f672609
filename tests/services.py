"""Fixtures for the tests marked `services`. A program that is absent fails them; none skips.

Each server is the tests' own: it gets a new data folder and a free port on loopback, and ends with
the test run.
"""

import contextlib
import getpass
import glob
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

LOOPBACK = "127.0.0.1"
# No database runs as root.
OWNER = "nobody" if getpass.getuser() == "root" else None


def program(name, package):
    folders = [os.environ["PATH"], "/usr/sbin", *glob.glob("/usr/lib/postgresql/*/bin")]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return found or pytest.fail(f"`{name}` is not installed; Debian has it in `{package}`")


@contextlib.contextmanager
def server(prepare, serve, connect):
    """A connection to a new server. The commands may hold {folder} and {port}."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if OWNER:
            shutil.chown(folder, OWNER)
        log = Path(folder, "log")

        def start(command):
            words = [word.format(folder=folder, port=port) for word in command]
            with log.open("a") as out:
                return subprocess.Popen(words, user=OWNER, cwd=folder, stdout=out, stderr=out)

        assert start(prepare).wait() == 0, log.read_text()
        process, deadline = start(serve), time.monotonic() + 60
        try:
            while True:
                try:
                    connection = connect(port)
                    break
                except Exception:
                    assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.1)
            with connection:
                yield connection
        finally:
            process.terminate()
            process.wait()


@pytest.fixture(scope="session")
def postgres():
    import psycopg

    data = "-D{folder}/data"
    prepare = [program("initdb", "postgresql"), data, "-Utests", "-Atrust", "-EUTF8", "--no-sync"]
    serve = [program("postgres", "postgresql"), data, f"-h{LOOPBACK}", "-p{port}", "-k{folder}"]

    def connect(port):
        address = {"host": LOOPBACK, "port": port}
        return psycopg.connect(**address, user="tests", dbname="postgres", autocommit=True)

    with server([*prepare, "--locale=C"], serve, connect) as connection:
        yield connection


@pytest.fixture(scope="session")
def mariadb():
    import pymysql

    data = ["--no-defaults", "--datadir={folder}/data"]
    prepare = [program("mariadb-install-db", "mariadb-server"), *data]
    serve = [program("mariadbd", "mariadb-server"), *data, "--character-set-server=utf8mb4"]
    serve += [f"--bind-address={LOOPBACK}", "--port={port}", "--socket={folder}/socket"]

    def connect(port):
        address = {"host": LOOPBACK, "port": port}
        return pymysql.connect(**address, user="root", database="test", autocommit=True)

    with server([*prepare, "--auth-root-authentication-method=normal"], serve, connect) as found:
        found.query("ALTER DATABASE test CHARACTER SET utf8mb4")
        yield found


@pytest.fixture(scope="session")
def mysql():
    import pymysql

    # Debian has no MySQL, and its `mysqld` is MariaDB.
    mysqld = os.environ.get("MYSQLD", "/opt/mysql/bin/mysqld")
    if not os.path.exists(mysqld):
        pytest.fail(f"{mysqld} is not installed; run .ci/run, or give MySQL's server as MYSQLD")
    command = [mysqld, "--no-defaults", "--datadir={folder}/data", "--skip-log-bin"]
    serve = [*command, "--mysqlx=OFF", "--innodb-flush-log-at-trx-commit=0"]
    serve += [f"--bind-address={LOOPBACK}", "--port={port}", "--socket={folder}/socket"]

    def connect(port):
        return pymysql.connect(host=LOOPBACK, port=port, user="root", autocommit=True)

    with server([*command, "--initialize-insecure"], serve, connect) as found:
        found.query("CREATE DATABASE test CHARACTER SET utf8mb4")
        found.select_db("test")
        yield found


@pytest.fixture(scope="session")
def start_spark(tmp_path_factory):
    """A call that gives the Spark session of a master, such as "local-cluster[2,1,1024]".

    A process holds one session, so asking for another master or other settings stops the last one.
    """
    from pyspark.sql import SparkSession

    program("java", "openjdk-17-jre-headless")
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP=LOOPBACK)
    defaults = {
        "spark.driver.host": LOOPBACK,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    running = {}

    def start(master, settings=None):
        wanted = {**defaults, "spark.master": master, **(settings or {})}
        if running.get("settings") != wanted:
            if running:
                running["session"].stop()
            running.update(
                settings=wanted, session=SparkSession.Builder().config(map=wanted).getOrCreate()
            )
        return running["session"]

    yield start
    if running:
        running["session"].stop()


@pytest.fixture
def spark(start_spark):
    return start_spark("local[2]")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program("chromium", "chromium"))
