package example.shop;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;

/** A real HTTP server on loopback whose answer depends on how many requests it is serving, and a client of it. */
public final class Carrier implements AutoCloseable {
    /** In place of a time: answer 503 at once. */
    public static final int REFUSE = -1;

    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger serving = new AtomicInteger();
    private volatile IntUnaryOperator millisAtConcurrency = concurrency -> 10;

    public Carrier() throws IOException {
        server.setExecutor(threads);
        server.createContext("/", this::answer);
        server.start();
    }

    /** Sets the milliseconds that a request takes, from the number being served, which includes it. */
    public void takes(IntUnaryOperator millisAtConcurrency) {
        this.millisAtConcurrency = millisAtConcurrency;
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(serve(), -1);
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private int serve() throws InterruptedException {
        try {
            int millis = millisAtConcurrency.applyAsInt(serving.incrementAndGet());
            if (millis == REFUSE) {
                return 503;
            }
            Thread.sleep(millis);
            return 204;
        } finally {
            serving.decrementAndGet();
        }
    }

    public void book() throws IOException, InterruptedException {
        URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/");
        int status = client.send(HttpRequest.newBuilder(uri).build(), BodyHandlers.discarding())
                .statusCode();
        if (status != 204) {
            throw new IOException("The carrier answered " + status);
        }
    }

    /** Tries up to five times, with a pause between tries. */
    public void bookWithRetries(int pauseMillis) throws IOException, InterruptedException {
        for (int tries = 1; tries < 5; tries++) {
            try {
                book();
                return;
            } catch (IOException refused) {
                Thread.sleep(pauseMillis);
            }
        }
        book();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
