package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.boot.BootLine;
import dev.executors.boot.PoolAdvisors;
import dev.executors.boot.PoolChange;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.autoconfigure.StarterContexts;
import dev.executors.boot.internal.incident.FirstAid;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.diagnosis.Diagnosis;
import dev.executors.scaling.Advice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.boot.actuate.audit.listener.AuditApplicationEvent;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.event.EventListener;

/** The beans that watch and show the pools: how an application replaces them, and what they let go of. */
class MonitoringBeansTest {
    private final ApplicationContextRunner runner = StarterContexts.runner()
            .withPropertyValues(
                    "executors.pools.orders.core-size=1", "management.endpoints.web.exposure.include=executors");

    private record FixedView(String name) implements PoolView {
        @Override
        public Map<String, Object> read(RegisteredPool pool, Map<String, Object> parameters) {
            return Map.of("of", pool.name());
        }
    }

    @Test
    void anApplicationsAdvisorsReplaceOurs() {
        Advice advice = new Advice(Advice.Verdict.KEEP, "From our capacity plan.", List.of(), null, null);
        runner.withBean(PoolAdvisors.class, () -> name -> Optional.of(advice)).run(context -> {
            assertThat(context).hasSingleBean(PoolAdvisors.class);
            assertThat(context.getBean(ExecutorsEndpoint.class).view("orders", "advice"))
                    .containsEntry("summary", advice.summary());
        });
    }

    @Test
    void firstAidRunsOnlyIfItIsAskedForAndNeedsNoActuator() {
        runner.run(context -> assertThat(context.getBeansOfType(FirstAid.class)).isEmpty());
        runner.withPropertyValues("executors.automatic-first-aid=true")
                .withClassLoader(new FilteredClassLoader("org.springframework.boot.actuate"))
                .run(context -> {
                    assertThat(context).doesNotHaveBean(ExecutorsEndpoint.class);
                    FirstAid aid = context.getBean(FirstAid.class);
                    assertThat(aid.isRunning()).isTrue();
                    context.close();
                    assertThat(aid.isRunning()).isFalse();
                });
    }

    @Test
    void anApplicationsHealthIndicatorReplacesOursByName() {
        HealthIndicator own = () -> Health.down().build();
        runner.withBean("executorsHealthIndicator", HealthIndicator.class, () -> own)
                .run(context ->
                        assertThat(context).getBean(HealthIndicator.class).isSameAs(own));
    }

    @ParameterizedTest
    @ValueSource(strings = {"history", "diagnosis", "advice", "owner"})
    void anApplicationsViewReplacesOursOrIsAdded(String name) {
        runner.withBean(PoolView.class, () -> new FixedView(name))
                .run(context -> assertThat(
                                context.getBean(ExecutorsEndpoint.class).view("orders", name))
                        .containsOnly(Map.entry("of", "orders")));
    }

    @Test
    void anUnregisteredPoolLosesItsDiagnoserAndItsAdvisor() {
        runner.run(context -> {
            DefaultPoolRegistry registry = context.getBean(DefaultPoolRegistry.class);
            RegisteredPool orders = registry.find("orders").orElseThrow();
            assertThat(context.getBean(PoolDiagnosers.class).of(orders)).isPresent();
            assertThat(context.getBean(PoolAdvisors.class).advice("orders")).isPresent();

            registry.unregister("orders");

            assertThat(context.getBean(PoolDiagnosers.class).of(orders)).isEmpty();
            assertThat(context.getBean(PoolAdvisors.class).advice("orders")).isEmpty();
        });
    }

    @Test
    void theDiagnosisOfAnAdoptedPoolThatIsShutDownSaysSo() {
        runner.withBean("legacy", ExecutorService.class, () -> Executors.newFixedThreadPool(1))
                .run(context -> {
                    context.getBean("legacy", ExecutorService.class).shutdown();

                    assertThat(context.getBean(ExecutorsEndpoint.class).view("legacy", "diagnosis"))
                            .containsEntry("verdict", "shut-down");
                });
    }

    @Test
    void aBodyOverJmxHasTheSameLimitAsOverHttp() {
        runner.run(context -> assertThatThrownBy(() -> context.getBean(ExecutorsEndpoint.class)
                        .change("orders", "{\"coreSize\": 2}" + " ".repeat(65_536)))
                .hasMessageContaining("longer than 65536 bytes"));
    }

    static class FailingListener {
        final List<String> audited = new CopyOnWriteArrayList<>();

        @EventListener
        void changed(PoolChange change) {
            throw new IllegalStateException("The chat server is down");
        }

        @EventListener
        void audited(AuditApplicationEvent event) {
            audited.add(event.getAuditEvent().getPrincipal());
        }
    }

    @Test
    void aListenerThatThrowsCannotHideAChangeFromTheAudit() {
        runner.withBean(FailingListener.class).run(context -> {
            context.getBean(ExecutorsEndpoint.class).change("orders", Map.of("coreSize", 2), "ops");

            assertThat(context.getBean(FailingListener.class).audited).containsExactly("ops");
        });
    }

    @Test
    void hintsCoverEveryRecordOfTheResponses() {
        RuntimeHints hints = new RuntimeHints();
        new Descriptors.Hints().registerHints(hints, getClass().getClassLoader());

        assertThat(Stream.concat(
                                Stream.of(
                                                Descriptors.class,
                                                HistoryView.class,
                                                DiagnosisView.class,
                                                IncidentsView.class,
                                                AdviceView.class)
                                        .flatMap(owner -> Stream.of(owner.getDeclaredClasses())),
                                Stream.of(
                                        Diagnosis.StackGroup.class,
                                        Diagnosis.LockOwner.class,
                                        Diagnosis.Failure.class,
                                        Advice.Measured.class))
                        .filter(Class::isRecord)
                        .flatMap(type -> Stream.of(type.getRecordComponents())))
                .isNotEmpty()
                .allSatisfy(component -> assertThat(hints)
                        .matches(BootLine.allowsCalling(component.getDeclaringRecord(), component.getName())));
    }
}
