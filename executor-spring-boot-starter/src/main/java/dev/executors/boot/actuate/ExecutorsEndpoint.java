package dev.executors.boot.actuate;

import dev.executors.boot.PoolSnapshot;
import dev.executors.boot.Problem;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.actuate.Descriptors.PoolDescriptor;
import dev.executors.boot.actuate.Descriptors.PoolsDescriptor;
import dev.executors.boot.actuate.Descriptors.ReloadDescriptor;
import dev.executors.boot.actuate.Descriptors.UnreadableDescriptor;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.boot.internal.registry.AdapterCaller;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.jmx.annotation.EndpointJmxExtension;
import org.springframework.util.StringUtils;

/** The {@code executors} endpoint, with its operations as JMX has them. {@link ExecutorsWebExtension} serves HTTP. */
@Endpoint(id = "executors", defaultAccess = Access.READ_ONLY)
final class ExecutorsEndpoint {
    private static final String JMX_USER = "jmx";
    private static final Duration LIST_PATIENCE = Duration.ofSeconds(2);

    private final DefaultPoolRegistry registry;
    private final PoolDiagnosers diagnosers;
    private final Duration stalledAfter;
    private final Map<String, PoolView> views = new TreeMap<>();

    private record Reading(PoolSnapshot snapshot, PoolDescriptor descriptor) {}

    /** Of several views with one name, it serves the first. */
    ExecutorsEndpoint(
            DefaultPoolRegistry registry, PoolDiagnosers diagnosers, List<PoolView> views, Duration stalledAfter) {
        this.diagnosers = diagnosers;
        this.stalledAfter = stalledAfter;
        this.registry = registry;
        views.forEach(view -> this.views.putIfAbsent(view.name(), view));
    }

    /** Every pool, the executors that are none, how reloading has gone, and the overrides as YAML. */
    @ReadOperation
    public Map<String, Object> pools() {
        Map<RegisteredPool, PoolSnapshot> snapshots = new LinkedHashMap<>();
        Map<String, Record> pools = new LinkedHashMap<>();
        for (RegisteredPool pool : registry.pools()) {
            try {
                Reading reading = AdapterCaller.readFor("the list of pools", LIST_PATIENCE, pool, () -> {
                    PoolSnapshot snapshot = pool.snapshot();
                    return new Reading(snapshot, describe(pool, snapshot));
                });
                snapshots.put(pool, reading.snapshot);
                pools.put(pool.name(), reading.descriptor);
            } catch (AdapterCaller.Unreadable e) {
                pools.put(
                        pool.name(),
                        new UnreadableDescriptor(
                                pool.name(), e.getMessage(), pool.overdue().orElse(null)));
            }
        }
        return body(new PoolsDescriptor(
                pools,
                registry.adoptions().unmanaged(),
                ReloadDescriptor.of(registry.reloadStatus()),
                OverridesYaml.of(snapshots, registry.pools()),
                registry.startedAt()));
    }

    /** One pool. */
    @ReadOperation
    public Map<String, Object> pool(@Selector String name) {
        RegisteredPool pool = find(name);
        return body(describe(pool, pool.snapshot()));
    }

    /** A view of one pool, such as its {@code history}. */
    @ReadOperation
    public Map<String, Object> view(@Selector String name, @Selector String view) {
        return view(name, view, Map.of());
    }

    Map<String, Object> view(String name, String viewName, Map<String, Object> parameters) {
        RegisteredPool pool = find(name);
        PoolView view = views.get(viewName);
        if (view == null) {
            throw new NotFound("view", viewName, views.keySet());
        }
        return OperationResponseBody.of(view.read(pool, parameters));
    }

    /** Changes a pool; {@code json} is what the body of a POST would be. */
    @WriteOperation
    public Map<String, Object> change(@Selector String name, String json) {
        RequestFields fields = new RequestFields();
        FlatJson.read(json, fields::add);
        return change(name, fields.toMap(), JMX_USER);
    }

    Map<String, Object> change(String name, Map<String, Object> fields, @Nullable String user) {
        RegisteredPool pool = find(name);
        return body(describe(pool, pool.change(fields, user)));
    }

    /** Drops a pool's overrides. */
    @DeleteOperation
    public Map<String, Object> reset(@Selector String name) {
        return reset(name, Map.of(), JMX_USER);
    }

    Map<String, Object> reset(String name, Map<String, Object> fields, @Nullable String user) {
        RegisteredPool pool = find(name);
        return body(describe(pool, pool.reset(fields, user)));
    }

    /** What only JMX has. On the endpoint itself, this operation would become a path too. */
    @EndpointJmxExtension(endpoint = ExecutorsEndpoint.class)
    final class Jmx {
        @DeleteOperation
        public Map<String, Object> resetTask(String name, String task) {
            return reset(name, Map.of("task", task), JMX_USER);
        }
    }

    private PoolDescriptor describe(RegisteredPool pool, PoolSnapshot snapshot) {
        return PoolDescriptor.of(pool, snapshot, stalledAfter, diagnosers.heldUpBy(pool));
    }

    private RegisteredPool find(String name) {
        return registry.find(name)
                .orElseThrow(() -> new NotFound(
                        "pool",
                        name,
                        registry.pools().stream().map(RegisteredPool::name).toList()));
    }

    /** Marks the response for Actuator's own JSON mapper, as Boot's endpoints do. */
    static Map<String, Object> body(Record descriptor) {
        return OperationResponseBody.of(PlainValues.of(descriptor));
    }

    /** There is no pool or view with the given name. */
    static final class NotFound extends IllegalArgumentException {
        private static final long serialVersionUID = 1L;

        final Problem problem;

        NotFound(String what, String name, Collection<String> known) {
            this(problem(what, StringUtils.truncate(name, 100), known));
        }

        NotFound(Problem problem) {
            super(problem.message());
            this.problem = problem;
        }

        private static Problem problem(String what, String name, Collection<String> known) {
            String fix = Spelling.nearest(name, known)
                    .map(nearest -> "Did you mean " + nearest + "?")
                    .orElse(known.isEmpty() ? "There are none." : "There are " + String.join(", ", known) + ".");
            return Problem.of(what, name, "does not exist", fix);
        }
    }
}
