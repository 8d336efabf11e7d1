package dev.executors.benchmark;

import dev.executors.benchmark.Way.Sender;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.util.ListStatistics;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/** Compares our pools with the bare peers where threads outnumber the cores, as they do in a service. */
final class CrowdedBenchmark implements AutoCloseable {
    private static final int WORKERS = 16;
    private static final int CAPACITY = 2000;
    private static final int WARM_UP_ROUNDS = 3;
    private static final Duration SPELL = Duration.ofMillis(500);
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    /** Each caller sends a batch, waits for it, and sends the next. With {@code busy}, other threads want every core twice. */
    private record Shape(Way way, int callers, boolean virtual, int tasks, boolean busy) {
        String label() {
            return "%d%s × %d, %s%s"
                    .formatted(callers, virtual ? " virtual" : "", tasks, way.label, busy ? ", busy cores" : "");
        }
    }

    /** All in nanoseconds: the time and the CPU for a task, and the 99th percentile of a batch's time. */
    private record Spell(double time, double p99, double cpu) {}

    private final DeclaredSide ours = new DeclaredSide(WORKERS, CAPACITY);
    private final PeerSide peer = new PeerSide(WORKERS, CAPACITY, null, null);
    private final ExecutorService platformCallers = Executors.newCachedThreadPool();
    private final List<Thread> others = new ArrayList<>();

    private static Stream<Shape> shapes() {
        return Stream.of(
                        new Shape(Way.EXECUTE, 1, false, 500, true),
                        new Shape(Way.SUBMIT, 1, false, 500, true),
                        new Shape(Way.SUBMIT, 8, false, 1, true),
                        new Shape(Way.SUBMIT, 64, false, 16, false),
                        new Shape(Way.SUBMIT, 64, false, 16, true),
                        new Shape(Way.ASYNC_FUTURE, 64, false, 16, true),
                        new Shape(Way.SUBMIT, 64, true, 16, false),
                        new Shape(Way.SUBMIT, 64, true, 16, true))
                .filter(shape -> !shape.virtual || Way.onThisJdk().contains(Way.VIRTUAL));
    }

    /** Each cell is the peer's figure over ours, so that above 1 we are better: median and quartiles. Ours is in brackets. */
    String markdown(int rounds) throws Exception {
        StringBuilder table = new StringBuilder()
                .append(Table.line("callers × tasks", Stream.of("rate (ns)", "99th percentile (µs)", "CPU (ns)")))
                .append(Table.line("---", Stream.of("---:", "---:", "---:")));
        for (Shape shape : shapes().toList()) {
            // One caller's speed turns on whether the system puts it on its worker's core, which lasts for seconds.
            List<Spell[]> pairs = pairs(shape, shape.callers == 1 ? 3 * rounds : rounds);
            table.append(Table.line(
                    shape.label(),
                    Stream.of(
                            cell(pairs, Spell::time),
                            cell(pairs, spell -> spell.p99 / 1000),
                            cell(pairs, Spell::cpu))));
        }
        return table.toString();
    }

    private static String cell(List<Spell[]> pairs, ToDoubleFunction<Spell> figure) {
        ListStatistics own = new ListStatistics();
        ListStatistics ratios = new ListStatistics();
        for (Spell[] pair : pairs) {
            own.addValue(figure.applyAsDouble(pair[0]));
            ratios.addValue(figure.applyAsDouble(pair[1]) / figure.applyAsDouble(pair[0]));
        }
        return String.format(
                Locale.ROOT,
                "%.2f, %.1f to %.1f (%,.0f)",
                ratios.getPercentile(50),
                ratios.getPercentile(25),
                ratios.getPercentile(75),
                own.getPercentile(50));
    }

    /** The first rounds warm up. Busy cores lead both pools into other code, so the JIT then gets the cores once more. */
    private List<Spell[]> pairs(Shape shape, int rounds) throws Exception {
        List<Spell[]> pairs = new ArrayList<>();
        Callable<Sender> ourSender = () -> shape.way.sender(ours, shape.tasks);
        Callable<Sender> peersSender = () -> shape.way.sender(peer, shape.tasks);
        for (int round = -WARM_UP_ROUNDS; round < rounds; round++) {
            setBusy(shape.busy && round != -1 && round != -WARM_UP_ROUNDS);
            pairs.add(new Spell[] {spell(shape, ourSender), spell(shape, peersSender)});
        }
        setBusy(false);
        ours.checkTimed(shape.way);
        return pairs.subList(WARM_UP_ROUNDS, pairs.size());
    }

    private Spell spell(Shape shape, Callable<Sender> senders) throws Exception {
        long cpu = cpu();
        long start = System.nanoTime();
        Callable<long[]> caller = () -> {
            Sender sender = senders.call();
            LongStream.Builder times = LongStream.builder();
            for (long began = System.nanoTime(); began - start < SPELL.toNanos(); ) {
                sender.send();
                long ended = System.nanoTime();
                times.add(ended - began);
                began = ended;
            }
            return times.build().toArray();
        };
        List<Future<long[]>> callers = Collections.nCopies(shape.callers, caller).stream()
                .map(each ->
                        shape.virtual ? new VirtualThreadTaskExecutor().submit(each) : platformCallers.submit(each))
                .toList();
        List<long[]> times = new ArrayList<>();
        for (Future<long[]> each : callers) {
            times.add(each.get());
        }
        long elapsed = System.nanoTime() - start;
        cpu = cpu() - cpu;
        long[] batches = times.stream().flatMapToLong(Arrays::stream).sorted().toArray();
        double tasks = (double) batches.length * shape.tasks;
        return new Spell(elapsed / tasks, batches[(int) (0.99 * (batches.length - 1))], cpu / tasks);
    }

    /** Of all Java threads but those that keep the cores busy. */
    private long cpu() {
        return Arrays.stream(THREADS.getAllThreadIds())
                .filter(id -> others.stream().noneMatch(other -> other.getId() == id))
                .map(id -> Math.max(0, THREADS.getThreadCpuTime(id)))
                .sum();
    }

    private void setBusy(boolean busy) throws InterruptedException {
        while (busy && others.size() < 2 * Runtime.getRuntime().availableProcessors()) {
            Thread other = new Thread(() -> {
                while (!Thread.interrupted()) {
                    Blackhole.consumeCPU(1000);
                }
            });
            other.start();
            others.add(other);
        }
        while (!busy && !others.isEmpty()) {
            Thread other = others.remove(0);
            other.interrupt();
            other.join();
        }
    }

    @Override
    public void close() throws InterruptedException {
        setBusy(false);
        platformCallers.shutdown();
        ours.close();
        peer.close();
    }
}
