package example.shop;

import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.springframework.scheduling.annotation.Async;

/** The work that {@link Storefront} hands to other threads. */
public class Errands {
    private final Database database;
    private final Supplier supplier;

    public Errands(Database database, Supplier supplier) {
        this.database = database;
        this.supplier = supplier;
    }

    @Async("exports")
    public void export(int millis) throws SQLException {
        database.query(millis);
    }

    @Async("exports")
    public void audit(int server, int millis) throws SQLException {
        database.takeTurn(server, millis);
    }

    @Async
    public void sendNewsletter(int millis) throws SQLException {
        database.query(millis);
    }

    @Async("indexing")
    public void reindex(int millis) throws SQLException {
        database.query(millis);
    }

    @Async("pricing")
    public CompletableFuture<Integer> price(int millis) throws Exception {
        supplier.ask(millis, 60_000);
        return CompletableFuture.completedFuture(1);
    }
}
