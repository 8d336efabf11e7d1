package dev.executors.boot.actuate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;

/** The clients of a service on loopback. They come at their own rate however it fares, and leave if it is slow. */
final class Customers implements AutoCloseable {
    private static final Duration IN_TIME = Duration.ofSeconds(2);

    record Request(long sentAt, CompletableFuture<Boolean> inTime) {}

    /** Requests at a steady rate. A test changes the path or the number at a time while they flow. */
    static final class Flow {
        final List<Request> requests = new CopyOnWriteArrayList<>();
        volatile String path;
        volatile int atOnce = 1;

        /** So many more come once, with the next. */
        final AtomicInteger burst = new AtomicInteger();

        private Flow(String path) {
            this.path = path;
        }
    }

    private final String origin;
    private final ScheduledExecutorService arrivals = Executors.newSingleThreadScheduledExecutor();
    private final ExecutorService callers = Executors.newCachedThreadPool();

    Customers(String port) {
        origin = "http://127.0.0.1:" + port;
    }

    Flow send(String path, double perSecond) {
        Flow flow = new Flow(path);
        arrivals.scheduleWithFixedDelay(
                () -> {
                    for (int i = flow.atOnce + flow.burst.getAndSet(0); i > 0; i--) {
                        flow.requests.add(new Request(
                                System.nanoTime(), CompletableFuture.supplyAsync(() -> get(flow.path), callers)));
                    }
                },
                0,
                Math.round(1000 / perSecond),
                MILLISECONDS);
        return flow;
    }

    /** Returns whether the answer was 200, and came in time. */
    boolean get(String path) {
        try {
            var call = (HttpURLConnection) URI.create(origin + path).toURL().openConnection(Proxy.NO_PROXY);
            call.setConnectTimeout((int) IN_TIME.toMillis());
            call.setReadTimeout((int) IN_TIME.toMillis());
            try (InputStream body = call.getInputStream()) {
                body.readAllBytes();
            }
            return call.getResponseCode() == 200;
        } catch (IOException lateOrRefused) {
            return false;
        }
    }

    /** When the first request was sent from which on 95% of each so many in a row were in time. It fails if the last were not. */
    static long servedFrom(List<Request> requests, int inARow) {
        List<Boolean> inTime =
                requests.stream().map(request -> request.inTime().join()).toList();
        int from = inTime.size() - inARow;
        while (from >= 0 && Collections.frequency(inTime.subList(from, from + inARow), true) >= 0.95 * inARow) {
            from--;
        }
        assertThat(from).as("the last request before 95% were in time").isLessThan(inTime.size() - inARow);
        return requests.get(from + 1).sentAt();
    }

    @Override
    public void close() {
        arrivals.shutdownNow();
        callers.shutdownNow();
    }
}
