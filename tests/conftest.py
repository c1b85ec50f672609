from databases import database  # noqa: F401
from services import browser, mariadb, postgres, spark, start_spark  # noqa: F401
