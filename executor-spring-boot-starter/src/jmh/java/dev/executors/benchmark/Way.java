package dev.executors.benchmark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** The ways in which a service hands tasks to a pool. Each sends a batch of empty tasks, and waits for them all. */
enum Way {
    EXECUTE("`execute`"),
    SUBMIT("`submit`, then `get`"),
    INVOKE_ALL("`invokeAll`"),
    SUPPLY_ASYNC("`supplyAsync(f, pool)`"),
    ASYNC_VOID("`@Async`, void"),
    ASYNC_FUTURE("`@Async`, with a future"),
    TIMEOUTS("both timeouts set"),
    PRIORITIES("priorities"),
    KEYS("keys"),
    VIRTUAL("virtual threads");

    private static final int PRIORITY_COUNT = 10;
    private static final int KEY_COUNT = 100;

    /** One batch, which can be sent again and again by the thread that made it. */
    interface Sender {
        void send() throws Exception;
    }

    /** The pools of one side of the comparison. Each way has a pool of its own, which rests while the others run. */
    interface Pools {
        Executor executor(Way way);

        ExecutorService service(Way way);

        AsyncMethods asyncMethods();

        void withPriority(int priority, Runnable task);

        void forKey(Integer key, Runnable task);
    }

    final String label;

    Way(String label) {
        this.label = label;
    }

    static List<Way> onThisJdk() {
        List<Way> ways = new ArrayList<>(List.of(values()));
        if (Runtime.version().feature() < 21) {
            ways.remove(VIRTUAL);
        }
        return ways;
    }

    Sender sender(Pools pools, int tasks) {
        Batch batch = new Batch(0);
        Callable<Integer> callable = () -> 1;
        Supplier<Integer> supplier = () -> 1;
        AsyncMethods methods = pools.asyncMethods();
        Future<?>[] futures = new Future<?>[tasks];
        return switch (this) {
            case EXECUTE, TIMEOUTS, VIRTUAL -> {
                Executor pool = pools.executor(this);
                yield () -> {
                    batch.expect(tasks);
                    for (int i = 0; i < tasks; i++) {
                        pool.execute(batch);
                    }
                    batch.await();
                };
            }
            case SUBMIT -> {
                ExecutorService pool = pools.service(this);
                yield () -> {
                    for (int i = 0; i < tasks; i++) {
                        futures[i] = pool.submit(callable);
                    }
                    getAll(futures);
                };
            }
            case INVOKE_ALL -> {
                ExecutorService pool = pools.service(this);
                List<Callable<Integer>> all = List.copyOf(Collections.nCopies(tasks, callable));
                yield () -> pool.invokeAll(all);
            }
            case SUPPLY_ASYNC -> {
                Executor pool = pools.executor(this);
                yield () -> {
                    for (int i = 0; i < tasks; i++) {
                        futures[i] = CompletableFuture.supplyAsync(supplier, pool);
                    }
                    getAll(futures);
                };
            }
            case ASYNC_VOID ->
                () -> {
                    batch.expect(tasks);
                    for (int i = 0; i < tasks; i++) {
                        methods.run(batch);
                    }
                    batch.await();
                };
            case ASYNC_FUTURE ->
                () -> {
                    for (int i = 0; i < tasks; i++) {
                        futures[i] = methods.supply();
                    }
                    getAll(futures);
                };
            case PRIORITIES ->
                () -> {
                    batch.expect(tasks);
                    for (int i = 0; i < tasks; i++) {
                        pools.withPriority(i % PRIORITY_COUNT, batch);
                    }
                    batch.await();
                };
            case KEYS ->
                () -> {
                    batch.expect(tasks);
                    for (int i = 0; i < tasks; i++) {
                        pools.forKey(i % KEY_COUNT, batch);
                    }
                    batch.await();
                };
        };
    }

    private static void getAll(Future<?>[] futures) throws Exception {
        for (Future<?> future : futures) {
            future.get();
        }
    }
}
