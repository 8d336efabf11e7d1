package dev.executors.boot.adapters.internal.hikari;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.executors.Growth;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.QueueType;
import dev.executors.RejectReason;
import dev.executors.Setting;
import dev.executors.boot.PoolAdapter;
import dev.executors.internal.observe.WorkInFlight;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.SingletonBeanRegistry;

/** A HikariCP data source. Its connections stand for threads, and the threads that await one for a queue. It never starts the pool. */
public final class HikariAdapter implements PoolAdapter, WorkInFlight.Source {
    /** HikariCP 5 fills this in only as the pool starts. */
    private static final int DEFAULT_SIZE = 10;

    private final HikariDataSource source;
    private final SingletonBeanRegistry beans;
    private final LoanTracking tracking;
    private final boolean seesLoans;

    /** The application's {@code minimumIdle} as of the first change, or the greatest number if the pool's size is fixed. */
    private volatile int ownMinimum = -1;

    /** Boot has given its tracker to a data source that is a bean. One behind a router may yet get the application's. */
    public HikariAdapter(Object source, boolean isBean, SingletonBeanRegistry beans) {
        this.source = (HikariDataSource) source;
        this.beans = beans;
        this.tracking = LoanTracking.of(this.source, isBean);
        this.seesLoans = tracking.follow(beans);
    }

    /** Call this before the application uses the data source. */
    public static void prepare(Object source) {
        LoanTracking.of((HikariDataSource) source, false);
    }

    @Override
    public String kind() {
        return "hikari";
    }

    @Override
    public @Nullable WorkInFlight work() {
        return seesLoans ? tracking.loans.work : null;
    }

    @Override
    public PoolState state() {
        return source.isClosed() ? PoolState.TERMINATED : PoolState.RUNNING;
    }

    /** Whether a borrower's work failed cannot be seen here. */
    @Override
    public PoolStats stats() {
        HikariPool pool = pool();
        Loans loans = tracking.loans;
        int active = pool == null ? 0 : pool.getActiveConnections();
        int waiting = pool == null ? 0 : pool.getThreadsAwaitingConnection();
        loans.hasPlenty = 2 * active <= size();
        loans.forgetEvicted(() -> pool == null ? Integer.MAX_VALUE : pool.getActiveConnections());
        PoolStats.Builder stats = PoolStats.builder()
                .poolSize(connections())
                .activeCount(active)
                .threadLimit(size())
                .queueSize(waiting);
        loans.longestWait(waiting, System.nanoTime()).ifPresent(stats::oldestWait);
        if (tracking.follow(beans)) {
            stats.completedTaskCount(loans.work.counts().build().completedTaskCount())
                    .rejected(Map.of(RejectReason.FULL, loans.timeouts.sum()));
        }
        return stats.build();
    }

    private @Nullable HikariPool pool() {
        return (HikariPool) source.getHikariPoolMXBean();
    }

    private int connections() {
        HikariPool pool = pool();
        return pool == null ? 0 : pool.getTotalConnections();
    }

    private int size() {
        int size = source.getMaximumPoolSize();
        return size < 1 ? DEFAULT_SIZE : size;
    }

    @Override
    public PoolSettings settings() {
        return PoolSettings.builder()
                .growth(Growth.THREADS_FIRST)
                .queueType(QueueType.UNBOUNDED)
                .coreSize(0)
                .maxSize(size())
                .build();
    }

    @Override
    public Set<Setting> changeable() {
        return Set.of(Setting.MAX_SIZE);
    }

    @Override
    public boolean mayRelyOnOrder() {
        return false;
    }

    @Override
    public List<String> notes(PoolSettings settings) {
        if (settings.maxSize() > size()) {
            return List.of(
                    "Each instance may then open %d connections. The database's own limit must have room for them."
                            .formatted(settings.maxSize()));
        } else if (settings.maxSize() >= connections()) {
            return List.of();
        }
        return List.of(
                isInMemory()
                        ? "The connections above the new max-size stay in use until their max-lifetime ends, since closing"
                                + " them all could erase a database in memory."
                        : "HikariCP cannot close only some connections, so all %d are replaced: idle ones now, the others as they are returned."
                                .formatted(connections()));
    }

    private boolean isInMemory() {
        return String.valueOf(source.getJdbcUrl()).matches(".*[:=]mem(ory)?\\b.*");
    }

    @Override
    public void apply(PoolSettings settings) {
        int size = settings.maxSize();
        int before = size();
        if (ownMinimum < 0) {
            int minimum = source.getMinimumIdle();
            ownMinimum = minimum < 0 || minimum >= before ? Integer.MAX_VALUE : minimum;
        }
        source.getHikariConfigMXBean().setMaximumPoolSize(size);
        source.getHikariConfigMXBean().setMinimumIdle(Math.min(ownMinimum, size));
        HikariPool pool = pool();
        if (pool == null || source.isClosed()) {
            return;
        }
        // HikariCP would keep lending the surplus for half an hour, and so a timed change would not end on time.
        if (size < pool.getTotalConnections() && !isInMemory()) {
            pool.softEvictConnections();
        }
        // And it would open none for those who wait already.
        for (int added = Math.min(size - before, pool.getThreadsAwaitingConnection()); added > 0; added--) {
            pool.addBagItem(Integer.MAX_VALUE);
        }
    }
}
