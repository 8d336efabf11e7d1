package dev.executors.boot;

import dev.executors.ManagedExecutor;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.ThreadType;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.PoolLedger.Cause;
import dev.executors.boot.internal.Spelling;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A pool or scheduler in the {@link PoolRegistry}: one that the configuration declares, or one that was adopted. */
public final class RegisteredPool {
    private static final int SIZE_LIMIT = 1024;
    private static final int VIRTUAL_SIZE_LIMIT = 100_000;

    private final String name;
    private final PoolAdapter adapter;
    private final @Nullable Integer sizeLimit;
    private final Journal journal;
    private final PoolLedger ledger;

    RegisteredPool(String name, PoolAdapter adapter, @Nullable Integer sizeLimit, Journal journal) {
        this.name = name;
        this.adapter = adapter;
        this.sizeLimit = sizeLimit;
        this.journal = journal;
        this.ledger = new PoolLedger(name, adapter, journal);
    }

    /** The name in the endpoint and in meters. */
    public String name() {
        return name;
    }

    /** {@code pool}, {@code scheduler}, or the {@linkplain PoolAdapter#kind kind} of an adopted pool. */
    public String kind() {
        return adapter.kind();
    }

    /** The executor of a declared pool or scheduler; nothing for an adopted one. */
    public Optional<ManagedExecutor> executor() {
        return adapter instanceof ManagedAdapter managed ? Optional.of(managed.executor()) : Optional.empty();
    }

    /** The adapter that an adopted pool was registered with, or the registry's own for a declared one. */
    public PoolAdapter adapter() {
        return adapter;
    }

    /** The pool's place in its life cycle. */
    public PoolState state() {
        return adapter.state();
    }

    /** The pool's counts now. */
    public PoolStats stats() {
        return adapter.stats();
    }

    /** The settings in force. */
    public PoolSettings settings() {
        return adapter.settings();
    }

    /** The configured settings; for an adopted pool, those that it had when it was registered. */
    public PoolSettings configuration() {
        return ledger.current(() -> ledger.layers().configured());
    }

    /** Whether a value in force is not the configured one. It never waits for a change, so a scrape may ask. */
    public boolean differsFromConfiguration() {
        PoolLayers layers = ledger.latest();
        return !PoolLedger.differences(layers.configured(), layers.merged()).isEmpty();
    }

    /** The revision, with the settings and overrides that belong to it. */
    public PoolSnapshot snapshot() {
        return ledger.current(() -> snapshotOf(ledger.layers()));
    }

    /** The latest changes, newest first. */
    public List<PoolChange> history() {
        return ledger.current(ledger::history);
    }

    /**
     * Changes settings as a request to the endpoint does: all of them, or none.
     *
     * @param fields live settings in any spelling, and any of {@code dryRun}, {@code revision}, {@code revertAfter} and
     *     {@code reason}
     * @param user who asks, for the history
     * @return the pool after the change or, for a dry run, as it would be, under its present revision
     * @throws RefusedSettingsException with every problem
     */
    public PoolSnapshot change(Map<String, ? extends @Nullable Object> fields, @Nullable String user) {
        ChangeRequest request = new ChangeRequest(fields);
        return ledger.current(() -> {
            PoolLayers now = ledger.layers();
            request.values.entrySet().removeIf(entry -> !mayChange(now, entry.getKey(), entry.getValue(), request));
            Instant until = request.revertAfter == null ? null : journal.now().plus(request.revertAfter);
            Cause cause = new Cause(Source.OPERATOR, user, request.reason, until);
            return carryOut(request, overrides -> overrides.with(request.values, until), cause);
        });
    }

    /**
     * Drops the overrides, and so returns to the configuration.
     *
     * @param fields any of {@code dryRun}, {@code revision} and {@code reason}
     * @param user who asks, for the history
     * @throws RefusedSettingsException with every problem
     */
    public PoolSnapshot reset(Map<String, ? extends @Nullable Object> fields, @Nullable String user) {
        ChangeRequest request = new ChangeRequest(fields);
        if (!request.values.isEmpty() || request.revertAfter != null) {
            request.refuse("request", null, "resets every setting, for good", "Send only dryRun, revision and reason.");
            request.throwIfRefused();
        }
        Cause cause = new Cause(Source.RESET, user, request.reason, null);
        return ledger.current(() -> carryOut(request, overrides -> Overrides.NONE, cause));
    }

    PoolLedger ledger() {
        return ledger;
    }

    private void checkRevision(ChangeRequest request) {
        if (request.revision != null && request.revision != ledger.revision()) {
            throw new RefusedSettingsException.Conflict(request.revision, ledger.revision());
        }
    }

    /** Whether to go on with a value. One that only repeats a fixed setting is no fault, so a pool can be sent back. */
    private boolean mayChange(PoolLayers now, Setting setting, Object value, ChangeRequest request) {
        String key = Spelling.camelCase(setting);
        String text = Setting.format(value);
        if (adapter.changeable().contains(setting)) {
            int limit = sizeLimit(now.configured());
            if (Overrides.SIZES.contains(setting) && (int) value > limit) {
                String fix = executor().isPresent() ? ", or raise size-limit in the configuration and restart." : ".";
                request.refuse(
                        key, text, "is above the pool's size-limit of " + limit, "Use " + limit + " or less" + fix);
            }
            return true;
        }
        if (value.equals(valuesOf(now.merged()).get(setting))) {
            return false;
        }
        if (!(adapter instanceof ManagedAdapter managed)) {
            List<String> others = adapter.changeable().stream()
                    .sorted()
                    .map(Spelling::camelCase)
                    .toList();
            String fix = others.isEmpty() ? "It can only be read." : "It can change " + String.join(", ", others) + ".";
            request.refuse(key, text, "cannot be changed in this " + kind() + " pool", fix);
        } else if (managed.has(setting)) {
            request.refuse(
                    key, text, "cannot be set while the pool runs", "Change it in the configuration and restart.");
        } else {
            request.refuse(key, text, "does not apply to a " + kind(), "Remove it.");
        }
        return false;
    }

    private PoolSnapshot carryOut(ChangeRequest request, UnaryOperator<Overrides> change, Cause cause) {
        UnaryOperator<PoolLayers> plan = from -> {
            checkRevision(request);
            return PoolLayers.merge(adapter, from.configured(), change.apply(from.overrides()), request.values)
                    .revertible(adapter);
        };
        // With one size unread, the other would be blamed for a pair that nobody asked for.
        if (!request.sizeUnread) {
            try {
                PoolLayers next = plan.apply(ledger.layers());
                if (request.problems.isEmpty() && request.dryRun) {
                    return snapshotOf(next);
                }
                if (request.problems.isEmpty()) {
                    ledger.commit(plan, cause);
                }
            } catch (RefusedSettingsException.Conflict e) {
                throw e;
            } catch (RefusedSettingsException e) {
                e.problems().forEach(request::refuseInJson);
            }
        }
        request.throwIfRefused();
        return snapshotOf(ledger.layers());
    }

    private int sizeLimit(PoolSettings configured) {
        int usual = configured.threads() == ThreadType.VIRTUAL ? VIRTUAL_SIZE_LIMIT : SIZE_LIMIT;
        return Math.max(Objects.requireNonNullElse(sizeLimit, usual), configured.maxSize());
    }

    private PoolSnapshot snapshotOf(PoolLayers layers) {
        Map<Setting, Object> values = valuesOf(layers.merged());
        Map<Setting, Object> overrides = layers.overrides().values();
        overrides.keySet().retainAll(values.keySet());
        return new PoolSnapshot(
                ledger.revision(), values, overrides, layers.overrides().deadlines(), sizeLimit(layers.configured()));
    }

    private Map<Setting, Object> valuesOf(PoolSettings settings) {
        Map<Setting, Object> values = new EnumMap<>(Setting.class);
        for (Setting setting : Setting.values()) {
            boolean has = adapter instanceof ManagedAdapter managed
                    ? managed.has(setting)
                    : Overrides.SIZES.contains(setting) || settings.given().containsKey(setting);
            Object value = settings.get(setting);
            if (has && value != null) {
                values.put(setting, value);
            }
        }
        if (settings.queueType() == QueueType.UNBOUNDED || settings.queueType() == QueueType.SYNCHRONOUS) {
            values.remove(Setting.QUEUE_CAPACITY);
        }
        return values;
    }
}
