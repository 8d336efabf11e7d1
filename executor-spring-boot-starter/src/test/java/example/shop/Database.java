package example.shop;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import javax.sql.DataSource;

/** A service's queries of PostgreSQL, on a table of its own. Closing a connection closes its statements. */
public final class Database {
    private final DataSource connections;
    private final String table = "accounts_" + UUID.randomUUID().toString().replace("-", "");

    public Database(DataSource connections) throws SQLException {
        this.connections = connections;
        run("create unlogged table " + table + " as select 0 as hits");
    }

    public String table() {
        return table;
    }

    public Connection borrow() throws SQLException {
        return connections.getConnection();
    }

    /** A query that takes as long however many run at once. */
    public void query(int millis) throws SQLException {
        run(sleep(millis));
    }

    public void read() throws SQLException {
        run("select * from " + table);
    }

    /** Updates the one row, and holds its lock for so long. */
    public void update(int millis) throws SQLException {
        run("update " + table + " set hits = hits + 1; " + sleep(millis));
    }

    /** A query of a server that has time for only one at once, and takes them in their order. */
    public void takeTurn(int millis) throws SQLException {
        takeTurn(table.hashCode(), millis);
    }

    /** The same, on a server that several services may share. */
    public void takeTurn(int server, int millis) throws SQLException {
        run("select pg_advisory_xact_lock(" + server + "); " + sleep(millis));
    }

    private void run(String sql) throws SQLException {
        try (Connection connection = borrow()) {
            connection.createStatement().execute(sql);
        }
    }

    private static String sleep(int millis) {
        return "select pg_sleep(" + millis + " / 1000.0)";
    }
}
