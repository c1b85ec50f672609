"""The servers that other tests rely on are what those tests assume."""

import pytest

pytestmark = pytest.mark.services


def test_postgres_holds_nan(postgres):
    assert postgres.execute("SELECT 'NaN'::float8 > 'Infinity'::float8").fetchone() == (True,)


def test_mariadb_ignores_case_accents_and_trailing_spaces_by_default(mariadb):
    with mariadb.cursor() as cursor:
        cursor.execute("SELECT 'É ' = 'e'")
        assert cursor.fetchone() == (1,)


def test_mysql_ignores_case_and_accents_but_not_trailing_spaces_by_default(mysql):
    with mysql.cursor() as cursor:
        cursor.execute("SELECT 'É' = 'e', 'e ' = 'e'")
        assert cursor.fetchone() == (1, 0)


def test_spark_reads_a_plain_fraction_as_decimal(spark):
    assert spark.sql("SELECT typeof(0.1), typeof(0.1e0)").first() == ("decimal(1,1)", "double")
