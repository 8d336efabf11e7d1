package example.shop;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;

/** Queries of a real PostgreSQL through HikariCP, on a table of its own. Closing a connection closes its statements. */
public final class StockRepository implements AutoCloseable {
    private final HikariDataSource connections = new HikariDataSource();
    private final String table = "stock_" + UUID.randomUUID().toString().replace("-", "");

    public StockRepository(String url, int maxConnections) throws SQLException {
        connections.setJdbcUrl(url);
        connections.setMaximumPoolSize(maxConnections);
        try (Connection connection = connections.getConnection()) {
            connection.createStatement().execute("create unlogged table " + table + " as select 0 as reserved");
        }
    }

    /** A query that takes as long however many run at once. */
    public void reserve(int millis) throws SQLException {
        try (Connection connection = connections.getConnection()) {
            connection.createStatement().execute(sleep(millis));
        }
    }

    /** Updates the one row, and holds its lock. */
    public void reserveBestSeller(int millis) throws SQLException {
        try (Connection connection = connections.getConnection()) {
            connection.createStatement().execute("update " + table + " set reserved = reserved + 1; " + sleep(millis));
        }
    }

    /** Like {@link #reserve}, at another place in the code. */
    public void exportAll(int millis) throws SQLException {
        try (Connection connection = connections.getConnection()) {
            connection.createStatement().execute(sleep(millis));
        }
    }

    private static String sleep(int millis) {
        return "select pg_sleep(" + millis + " / 1000.0)";
    }

    @Override
    public void close() throws SQLException {
        try (connections;
                Connection connection = connections.getConnection()) {
            connection.createStatement().execute("drop table " + table);
        }
    }
}
