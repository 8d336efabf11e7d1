package dev.executors;

import dev.executors.Outage.Arrival;
import dev.executors.Outage.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Prints the incidents that docs/fairness.md sums up. Each runs in real time, on three kinds of pool at once. */
public final class OutagesReport {
    private static final int AT_ONCE = 6;
    private static final Logger LOG = Logger.getLogger("dev.executors");

    private OutagesReport() {}

    /** Takes the seed of the arrivals. */
    public static void main(String[] args) {
        LOG.setLevel(Level.OFF);
        long seed = Long.parseLong(args[0]);
        List<Outage> all =
                Stream.concat(Outage.all().stream(), Outage.tooHard().stream()).toList();
        System.out.println(
                "| incident | the JDK's pool | a pool for each group (threads in all) | fair | fair, worst of 20 simulated |\n|---|--:|--:|--:|--:|");
        for (int from = 0; from < all.size(); from += AT_ONCE) {
            List<CompletableFuture<String>> rows = all.subList(from, Math.min(all.size(), from + AT_ONCE)).stream()
                    .map(outage ->
                            CompletableFuture.supplyAsync(() -> row(outage, seed), task -> new Thread(task).start()))
                    .toList();
            List<String> lines = rows.stream().map(CompletableFuture::join).toList();
            for (int i = 0; i < lines.size(); i++) {
                System.out.printf(Locale.ROOT, "%s %.0f%% |%n", lines.get(i), worstSimulated(all.get(from + i), seed));
            }
        }
    }

    private static double worstSimulated(Outage outage, long seed) {
        return LongStream.range(seed, seed + 20)
                .mapToDouble(each -> Math.floor(100 * new OutageSimulation(outage, each).shareInTime()))
                .min()
                .orElseThrow();
    }

    private static String row(Outage outage, long seed) {
        ManagedPool fair = ManagedPool.builder("fair")
                .settings(PoolSettings.builder()
                        .coreSize(outage.threads())
                        .queueCapacity(Outage.CAPACITY)
                        .queueType(QueueType.FAIR)
                        .build())
                .build();
        ExecutorService shared = jdkPool(outage.threads());
        Map<String, ExecutorService> bulkheads = new HashMap<>();
        outage.sources().forEach(source -> bulkheads.put(source.group(), jdkPool(bulkheadFor(source))));
        List<Contender> contenders =
                List.of(new Contender(group -> shared), new Contender(bulkheads::get), new Contender(fair::forGroup));

        List<Arrival> arrivals = outage.arrivals(seed);
        long onset = System.nanoTime() + nanos(outage.calm() + 1);
        for (Arrival arrival : arrivals) {
            sleepUntil(onset + nanos(arrival.at()));
            contenders.forEach(contender -> contender.submit(arrival));
        }
        sleepUntil(onset + nanos(Outage.LENGTH + Outage.PATIENCE));
        List<ExecutorService> pools = new ArrayList<>(bulkheads.values());
        pools.addAll(List.of(shared, fair));
        pools.forEach(ExecutorService::shutdownNow);

        double percent = arrivals.stream().filter(Arrival::counts).count() / 100.0;
        return String.format(
                Locale.ROOT,
                "| %s | %.0f%% | %.0f%% (%d) | %.0f%% |",
                outage,
                Math.floor(contenders.get(0).inTime.get() / percent + 1e-9),
                Math.floor(contenders.get(1).inTime.get() / percent + 1e-9),
                outage.sources().stream().mapToInt(OutagesReport::bulkheadFor).sum(),
                Math.floor(contenders.get(2).inTime.get() / percent + 1e-9));
    }

    /** As somebody would set it who knew the peak load before the onset. */
    private static int bulkheadFor(Source source) {
        double load = DoubleStream.of(-3.5, -0.001)
                .map(at -> source.rate().applyAsDouble(at) * source.takes().applyAsDouble(at))
                .max()
                .orElseThrow();
        return (int) Math.ceil(load + Math.sqrt(load));
    }

    private static ExecutorService jdkPool(int threads) {
        return new ThreadPoolExecutor(
                threads, threads, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(Outage.CAPACITY));
    }

    private static long nanos(double seconds) {
        return Math.round(seconds * 1e9);
    }

    private static void sleepUntil(long time) {
        while (time - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(time - System.nanoTime());
        }
    }

    private record Contender(Function<String, Executor> poolOf, AtomicInteger inTime) {
        Contender(Function<String, Executor> poolOf) {
            this(poolOf, new AtomicInteger());
        }

        void submit(Arrival arrival) {
            long submitted = System.nanoTime();
            try {
                poolOf.apply(arrival.source().group()).execute(() -> {
                    long began = System.nanoTime();
                    if (arrival.counts() && began - submitted <= nanos(Outage.PATIENCE)) {
                        inTime.incrementAndGet();
                    }
                    sleepUntil(began + nanos(arrival.takes()));
                });
            } catch (RejectedExecutionException notInTime) {
                // It is left uncounted.
            }
        }
    }
}
