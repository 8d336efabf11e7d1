package dev.executors.boot.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.executors.Setting;
import dev.executors.boot.PoolAdvisors;
import dev.executors.boot.PoolSnapshot;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.Spelling;
import dev.executors.scaling.Advice;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The {@code advice} view: the sizes that a pool needs, as JSON, as YAML and as a request. */
final class AdviceView implements PoolView {
    private final PoolAdvisors advisors;
    private final Supplier<String> endpointPath;

    /** Takes the path of the {@code executors} endpoint, which is known only once all endpoints are. */
    AdviceView(PoolAdvisors advisors, Supplier<String> endpointPath) {
        this.advisors = advisors;
        this.endpointPath = endpointPath;
    }

    @Override
    public String name() {
        return "advice";
    }

    @Override
    public Map<String, Object> read(RegisteredPool pool, Map<String, Object> parameters) {
        return json(pool, advisors.advice(pool.name()).orElseGet(() -> notTimed(pool)));
    }

    Map<String, Object> json(RegisteredPool pool, Advice advice) {
        PoolSnapshot now = pool.snapshot();
        Map<Setting, Object> settings = new EnumMap<>(Setting.class);
        List<String> arithmetic = new ArrayList<>(advice.arithmetic());
        Advice.Sizes sizes = advice.sizes();
        if (sizes != null) {
            settings.put(Setting.CORE_SIZE, Math.min(sizes.coreSize(), now.sizeLimit()));
            settings.put(Setting.MAX_SIZE, Math.min(sizes.maxSize(), now.sizeLimit()));
            if (now.settings().containsKey(Setting.QUEUE_CAPACITY)) {
                settings.put(Setting.QUEUE_CAPACITY, sizes.queueCapacity());
            }
            if (sizes.maxSize() > now.sizeLimit()) {
                arithmetic.add(
                        "The pool's size-limit holds the sizes to %d; raise it in the configuration to go further."
                                .formatted(now.sizeLimit()));
            }
        }
        Map<String, Object> body = new LinkedHashMap<>();
        settings.forEach((setting, value) -> body.put(Spelling.camelCase(setting), value));

        Map<String, Object> json = new LinkedHashMap<>();
        json.put("verdict", Setting.format(advice.verdict()));
        json.put("summary", advice.summary());
        json.put("arithmetic", arithmetic);
        if (advice.measured() != null) {
            json.put("measured", measured(advice.measured()));
        }
        json.put("settings", body);
        json.put(
                "yaml",
                OverridesYaml.of(Map.of(
                        pool, new PoolSnapshot(now.revision(), now.settings(), settings, Map.of(), now.sizeLimit()))));
        json.put("request", body.isEmpty() ? "" : request(pool, body));
        return json;
    }

    private static Advice notTimed(RegisteredPool pool) {
        String summary =
                "The tasks of a %s pool are not timed, so there is no advice for it. Pools under executors.pools have it.";
        return new Advice(Advice.Verdict.TOO_LITTLE_DATA, summary.formatted(pool.kind()), List.of(), null, null);
    }

    private static Map<String, Object> measured(Advice.Measured measured) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("seconds", measured.seconds());
        json.put("tasks", measured.tasks());
        json.put("arrivalsPerSecond", measured.arrivalsPerSecond());
        json.put("runSeconds", measured.runSeconds());
        json.put("runVariation", measured.runVariation());
        json.put("burstiness", measured.burstiness());
        json.put("cpuShare", measured.cpuShare());
        json.put("lateShare", measured.lateShare());
        return json;
    }

    private String request(RegisteredPool pool, Map<String, Object> body) {
        String name = URLEncoder.encode(pool.name(), UTF_8).replace("+", "%20");
        String fields = body.entrySet().stream()
                .map(field -> "\"%s\": %s".formatted(field.getKey(), field.getValue()))
                .collect(joining(", "));
        return "curl \"$INSTANCE%s/%s\" -H 'Content-Type: application/json' -d '{%s, \"reason\": \"sizing advice\"}'"
                .formatted(endpointPath.get(), name, fields);
    }
}
