package example.shop;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/**
 * The routes of a service in which outages are staged. The parameter {@code ms} says how long the route's dependency takes, so a
 * test breaks that through its traffic alone.
 */
@RestController
public final class Storefront implements AutoCloseable {
    private final Database database;
    private final Supplier supplier;
    private final Errands errands;
    private final Object productCache = new Object();

    /** By default it has five connections for each host. */
    private final CloseableHttpClient carrier = HttpClients.createMinimal();

    public Storefront(Database database, Supplier supplier, Errands errands) {
        this.database = database;
        this.supplier = supplier;
        this.errands = errands;
    }

    @GetMapping("/login")
    void login() throws SQLException {
        database.query(10);
    }

    @GetMapping({"/reports/{year}", "/statements"})
    void report(int ms) throws SQLException {
        database.query(ms);
    }

    @GetMapping("/quotes")
    void quote(int ms) throws Exception {
        supplier.ask(ms, 60_000);
    }

    @GetMapping("/exports")
    void export(int ms) throws SQLException {
        errands.export(ms);
    }

    @GetMapping("/audits")
    void audit(int server, int ms) throws SQLException {
        errands.audit(server, ms);
    }

    @GetMapping("/newsletter")
    void newsletter(int tasks, int ms) throws SQLException {
        for (int i = 0; i < tasks; i++) {
            errands.sendNewsletter(ms);
        }
    }

    @GetMapping("/reindex")
    void reindex(int tasks, int ms) throws SQLException {
        for (int i = 0; i < tasks; i++) {
            errands.reindex(ms);
        }
    }

    @GetMapping("/prices")
    int price(int ms) throws Exception {
        return errands.price(ms).join();
    }

    @GetMapping("/payments")
    void pay(int ms) throws Exception {
        try (Connection transaction = database.borrow()) {
            transaction.setAutoCommit(false);
            transaction.createStatement().execute("select 1");
            supplier.ask(ms, 60_000);
            transaction.commit();
        }
    }

    @GetMapping("/invoices")
    void invoices() throws SQLException {
        database.read();
    }

    @GetMapping("/heartbeat")
    void heartbeat(int ms) throws SQLException {
        database.update(ms);
    }

    @GetMapping("/coupons/{code}")
    void redeem(@PathVariable String code) throws SQLException {
        Connection connection = database.borrow();
        connection.createStatement().execute("select " + Integer.parseInt(code));
        connection.close();
    }

    /** Takes a second connection while it holds one, as {@code REQUIRES_NEW} does. */
    @GetMapping("/orders")
    void order() throws SQLException {
        try (Connection outer = database.borrow()) {
            outer.createStatement().execute("select pg_sleep(0.3)");
            database.query(10);
        }
    }

    /** With 0 the cache has the answer. */
    @GetMapping("/catalog")
    void catalog(int ms) throws SQLException {
        if (ms > 0) {
            database.query(ms);
        }
    }

    @GetMapping("/products")
    void products(int ms) throws Exception {
        synchronized (productCache) {
            supplier.ask(ms, 60_000);
        }
    }

    @GetMapping("/account")
    void account() {}

    @GetMapping("/tracking")
    void track(int ms) throws IOException {
        askCarrier(ms);
    }

    @GetMapping("/rates")
    void rates() throws IOException {
        askCarrier(10);
    }

    private void askCarrier(int millis) throws IOException {
        carrier.execute(new HttpGet(supplier.uri(millis)), response -> null);
    }

    @GetMapping({"/search", "/basket", "/wishes"})
    void browse(int ms) throws SQLException {
        database.takeTurn(ms);
    }

    /** Hundreds of stack traces would bury the diagnosis in the log. */
    @ExceptionHandler
    @ResponseStatus(HttpStatus.INTERNAL_SERVER_ERROR)
    void failed(Exception failure) {}

    @Override
    public void close() throws IOException {
        carrier.close();
    }
}
