from databases import database  # noqa: F401
from services import browser, mariadb, mysql, postgres, spark, start_spark  # noqa: F401
from validated import cards  # noqa: F401


def pytest_addoption(parser):
    parser.addoption(
        "--replace-golden",
        action="store_true",
        help="write the cuts that the engines give now to tests/golden, in place of comparing them",
    )
