package example.shop;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.UUID;

/** A table in a real PostgreSQL behind HikariCP, and two ways to cut an application off from it. */
public final class Ledger implements AutoCloseable {
    private final HikariDataSource connections = new HikariDataSource();
    private final String table = "ledger_" + UUID.randomUUID().toString().replace("-", "");

    public Ledger(String url, int maxConnections) throws SQLException {
        connections.setJdbcUrl(url);
        connections.setMaximumPoolSize(maxConnections);
        execute("create unlogged table " + table + " as select 0 as balance");
    }

    public void read() throws SQLException {
        execute("select balance, pg_sleep(0.01) from " + table);
    }

    /** Takes a connection, and never gives it back. */
    public void leak() throws SQLException {
        connections.getConnection().createStatement().execute("select 1");
    }

    /** Alters the table in a transaction, which locks out every reader until the connection is closed. */
    public Connection beginMigration() throws SQLException {
        Connection connection = connections.getConnection();
        connection.setAutoCommit(false);
        connection.createStatement().execute("alter table " + table + " add column currency text");
        return connection;
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = connections.getConnection()) {
            connection.createStatement().execute(sql);
        }
    }

    /** Drops the table on a connection of its own, because the pool's may all have leaked. */
    @Override
    public void close() throws SQLException {
        connections.close();
        try (Connection connection = DriverManager.getConnection(connections.getJdbcUrl())) {
            connection.createStatement().execute("drop table " + table);
        }
    }
}
