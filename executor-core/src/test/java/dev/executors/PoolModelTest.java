package dev.executors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.PoolModel.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** Takes a real pool and a {@link PoolModel} through the same random steps, and compares all that shows after each. */
class PoolModelTest {
    private static final int STEPS = 80;
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** Longer than any walk, so that the model need not know how long each thread has idled. */
    private static final Duration KEEP_ALIVE = Duration.ofDays(10_000);

    @Test
    void poolFollowsTheModel() {
        long first = Long.getLong("model.seed", 0);
        Logger log = Logger.getLogger("dev.executors");
        Level level = log.getLevel();
        log.setLevel(Level.OFF);
        try {
            for (long seed = first; seed < first + Integer.getInteger("model.seeds", 200); seed++) {
                new Walk(seed).run();
            }
        } finally {
            log.setLevel(level);
        }
    }

    private record Counts(
            int threads,
            int largest,
            int active,
            int queued,
            long accepted,
            long completed,
            long failed,
            long rejected,
            long dropped) {}

    private record Picture(
            PoolState state, Counts counts, long overdue, List<Integer> queue, List<PuppetTask.View> tasks) {}

    private static final class Walk {
        private final long seed;
        private final SplittableRandom random;
        private final FakeTicker ticker = new FakeTicker();
        private final List<PuppetTask> puppets = new ArrayList<>();
        private final List<String> steps = new ArrayList<>();

        /** The queue shows tasks by their futures. One that it has not shown before can only be the newest task's. */
        private final IdentityHashMap<Runnable, Integer> ids = new IdentityHashMap<>();

        private final PoolModel model;
        private final ManagedPool pool;

        Walk(long seed) {
            this.seed = seed;
            random = new SplittableRandom(seed);
            int core = random.nextInt(3);
            PoolSettings settings = PoolSettings.builder()
                    .coreSize(core)
                    .maxSize(Math.max(1, core + random.nextInt(3)))
                    .queueType(oneOf(QueueType.BOUNDED, QueueType.PRIORITY))
                    .queueCapacity(oneOf(0, 1, 3, 5, 20))
                    .rejectionPolicy(policy())
                    .growth(oneOf(Growth.QUEUE_FIRST, Growth.THREADS_FIRST))
                    .keepAlive(KEEP_ALIVE)
                    .build();
            steps.add("build " + settings);
            model = new PoolModel(settings);
            pool = ManagedPool.builder("model")
                    .settings(settings)
                    .ticker(ticker)
                    .build();
        }

        void run() {
            try {
                for (int i = 0; i < STEPS && model.state() != PoolState.TERMINATED; i++) {
                    pass(Duration.ofNanos(1)); // so that tasks differ in age
                    step(i);
                    compare(() -> {});
                }
                shutdown();
                compare(() -> {});
                while (!model.running.isEmpty()) {
                    finish();
                    compare(() -> {});
                }
                assertThat(pool.isTerminated()).isTrue();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("With -Dmodel.seed=" + seed + ", after:\n" + String.join("\n", steps), e);
            } finally {
                pool.shutdownNow();
                puppets.forEach(puppet -> puppet.end(false));
            }
        }

        private void step(int index) {
            int dice = random.nextInt(100);
            if (dice < 45) {
                submit();
            } else if (dice < 67) {
                finish();
            } else if (dice < 75) {
                cancel();
            } else if (dice < 92) {
                reconfigure();
            } else if (dice < 96) {
                steps.add("a second passes");
                pass(Duration.ofSeconds(1));
            } else if (dice < 98) {
                passKeepAlive();
            } else if (index > STEPS / 2) {
                shutdown();
            }
        }

        private void submit() {
            String key = oneOf(null, null, null, "a", "b");
            if (key != null && (model.wouldBlockOnKey() || model.wouldRaceNewThread())) {
                return;
            }
            int priority = key != null ? 0 : model.wouldRaceNewThread() ? -1 : oneOf(0, 0, 0, -1, 1, 2);
            String method = oneOf("execute", "submit", "runAsync");
            steps.add("%s %d, key %s, priority %d".formatted(method, puppets.size(), key, priority));
            TaskSubmitter target = key != null ? pool.forKey(key) : pool.withPriority(priority);
            PuppetTask puppet = new PuppetTask();
            puppets.add(puppet);
            model.submit(key, priority);
            try {
                switch (method) {
                    case "execute" -> target.execute(puppet);
                    case "submit" -> puppet.future = target.submit(puppet);
                    default -> puppet.future = target.runAsync(puppet);
                }
            } catch (RejectedExecutionException e) {
                puppet.rejected = true;
            }
        }

        private void finish() {
            if (model.running.isEmpty()) {
                return;
            }
            Task task = model.running.get(random.nextInt(model.running.size()));
            boolean fails = task.result == PoolModel.Result.PENDING && random.nextInt(4) == 0;
            steps.add((fails ? "fail " : "finish ") + task.id);
            model.finish(task, fails);
            puppets.get(task.id).end(fails);
        }

        private void cancel() {
            if (model.tasks.isEmpty()) {
                return;
            }
            Task task = model.tasks.get(random.nextInt(Math.max(0, puppets.size() - 8), puppets.size()));
            PuppetTask puppet = puppets.get(task.id);
            if (puppet.future == null || random.nextInt(4) == 0) {
                steps.add("remove " + task.id);
                assertThat(pool.remove(puppet)).isEqualTo(model.remove(task));
            } else if (task.result != PoolModel.Result.CANCELLED) { // the JDK's two kinds of future differ on this
                boolean interrupt = random.nextBoolean();
                steps.add("cancel " + task.id + (interrupt ? " with an interrupt" : ""));
                assertThat(puppet.future.cancel(interrupt)).isEqualTo(model.cancel(task, interrupt));
            }
        }

        private void reconfigure() {
            Consumer<PoolSettings.Builder> change = change();
            PoolSettings.Builder next = model.settings.toBuilder();
            change.accept(next);
            try {
                model.reconfigure(next.build());
                steps.add("reconfigure to " + model.settings);
                pool.reconfigure(change);
            } catch (InvalidSettingsException e) {
                steps.add("refuse " + e.getMessage());
                assertThatThrownBy(() -> pool.reconfigure(change)).isInstanceOf(InvalidSettingsException.class);
            }
            assertThat(pool.settings()).isEqualTo(model.settings);
        }

        private Consumer<PoolSettings.Builder> change() {
            int size = random.nextInt(5);
            int extra = random.nextInt(3);
            boolean flag = random.nextBoolean();
            // Between whole seconds, so that the nanosecond before a step never makes a task overdue.
            Duration timeout = oneOf(Duration.ZERO, Duration.ofMillis(500), Duration.ofMillis(1500));
            QueueType type = oneOf(QueueType.values());
            RejectionPolicy policy = policy();
            return switch (random.nextInt(14)) {
                case 0, 1 -> settings -> settings.coreSize(size).maxSize(size + extra);
                case 2 -> settings -> settings.coreSize(size);
                case 3 -> settings -> settings.maxSize(size);
                case 4 -> settings -> settings.queueCapacity(size * extra);
                case 5 -> settings -> settings.queueType(type);
                case 6 -> settings -> settings.rejectionPolicy(policy);
                case 7 -> settings -> settings.growth(flag ? Growth.THREADS_FIRST : Growth.QUEUE_FIRST);
                case 8 -> settings -> settings.keepAlive(flag ? KEEP_ALIVE : Duration.ZERO);
                case 9 -> settings -> settings.prestart(flag).allowCoreThreadTimeout(extra == 0);
                case 10 -> settings -> settings.queueTimeout(timeout);
                case 11 -> settings -> settings.runTimeout(timeout);
                default -> {
                    boolean pause = !model.settings.paused() && flag;
                    yield settings -> settings.paused(pause);
                }
            };
        }

        /** A worker may not have begun its sleep yet, so the clock keeps jumping until all have timed out. */
        private void passKeepAlive() {
            PoolSettings before = model.settings;
            Duration minute = Duration.ofMinutes(1);
            steps.add("a keep-alive of a minute is set, passes and is taken back");
            model.reconfigure(pool.reconfigure(settings -> settings.keepAlive(minute)));
            awaitRunningTasks();
            pass(minute);
            model.passKeepAlive();
            compare(() -> pass(minute));
            model.reconfigure(before);
            pool.apply(before);
        }

        private void awaitRunningTasks() {
            Eventually.until(() -> model.running.stream()
                    .allMatch(task -> puppets.get(task.id).actual().running()));
        }

        private void shutdown() {
            if (random.nextInt(3) > 0) {
                steps.add("shutdown");
                model.shutdown();
                pool.shutdown();
            } else {
                steps.add("shutdownNow");
                assertThat(pool.shutdownNow().stream().map(this::idOf).toList())
                        .isEqualTo(model.shutdownNow().stream()
                                .map(task -> task.id)
                                .toList());
            }
        }

        private void pass(Duration time) {
            model.advance(time);
            ticker.advance(time);
        }

        private void compare(Runnable meanwhile) {
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (!actual().equals(expected())) {
                if (System.nanoTime() - deadline > 0) {
                    assertThat(actual()).usingRecursiveComparison().isEqualTo(expected());
                }
                meanwhile.run();
                LockSupport.parkNanos(10_000);
            }
        }

        /** A run timeout shows nowhere outside if its task has no open future and was interrupted before. */
        private long overdue() {
            pool.engine.lock.lock();
            try {
                return pool.engine.crew.workers().stream()
                        .filter(worker -> worker.timeout != null)
                        .count();
            } finally {
                pool.engine.lock.unlock();
            }
        }

        private Picture expected() {
            List<Integer> queue = model.queue().stream().map(task -> task.id).toList();
            return new Picture(
                    model.state(),
                    new Counts(
                            model.threads,
                            model.largest,
                            model.running.size(),
                            queue.size(),
                            model.accepted,
                            model.completed,
                            model.failed,
                            model.rejected,
                            model.dropped),
                    model.running.stream().filter(task -> task.overdue).count(),
                    queue,
                    model.tasks.stream()
                            .map(task -> puppets.get(task.id).expected(task))
                            .toList());
        }

        private Picture actual() {
            PoolStats stats = pool.stats();
            assertThat(stats.taskCount())
                    .as("the sum of the accounts, at any instant")
                    .isEqualTo(stats.completedTaskCount()
                            + stats.droppedTaskCount()
                            + stats.queueSize()
                            + stats.activeCount());
            return new Picture(
                    pool.state(),
                    new Counts(
                            stats.poolSize(),
                            stats.largestPoolSize(),
                            stats.activeCount(),
                            stats.queueSize(),
                            stats.taskCount(),
                            stats.completedTaskCount(),
                            stats.failedTaskCount(),
                            stats.rejectedTaskCount(),
                            stats.droppedTaskCount()),
                    overdue(),
                    pool.queue().stream().map(this::idOf).toList(),
                    puppets.stream().map(PuppetTask::actual).toList());
        }

        private int idOf(Runnable handle) {
            return ids.computeIfAbsent(handle, unseen -> puppets.size() - 1);
        }

        private RejectionPolicy policy() {
            return oneOf(
                    RejectionPolicy.ABORT,
                    RejectionPolicy.CALLER_RUNS,
                    RejectionPolicy.DISCARD,
                    RejectionPolicy.DISCARD_OLDEST);
        }

        @SafeVarargs
        private <T> T oneOf(T... choices) {
            return choices[random.nextInt(choices.length)];
        }
    }
}
