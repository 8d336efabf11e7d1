package dev.executors.boot.autoconfigure;

import static dev.executors.boot.autoconfigure.Configs.variables;
import static dev.executors.boot.autoconfigure.Configs.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.CapturedLog;
import dev.executors.boot.DocPage;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.SparseAdapter;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.config.BeanDefinitionCustomizer;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.task.SyncTaskExecutor;

class SwitchesTest {
    private static final String OFF = "executors.enabled=false";
    private static final String POOL = "executors.pools.orders.core-size=2";

    private final ApplicationContextRunner runner = StarterContexts.runner();

    @EnableAutoConfiguration
    static class Plain {}

    record Shop(ExecutorService orders) {}

    private static void assertNothingOfOurs(ApplicationContext context) {
        assertThat(context.getBeanDefinitionNames())
                .isNotEmpty()
                .noneMatch(name -> name.startsWith("executors") || name.equals("orders"))
                .noneMatch(name -> name.startsWith("dev.executors.") && !name.contains("Test"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "'FALSE'", "'off'", "no", "0", "'false '", "'${UNSET:false}'"})
    void switchedOffItHasNoBeanAndReadsNoKey(String value) {
        runner.withInitializer(yaml(
                        "executors: {enabled: %s, pools.orders.core-szie: x, watch.file: /absent}".formatted(value)))
                .run(SwitchesTest::assertNothingOfOurs);
    }

    @Test
    void aVariableSwitchesItOffInAChildOfAContextThatHasIt() {
        runner.run(parent -> runner.withParent(parent)
                .withInitializer(yaml("executors.enabled: true"))
                .withInitializer(variables("EXECUTORS_ENABLED=false"))
                .run(SwitchesTest::assertNothingOfOurs));
    }

    @Test
    void aServiceThatExposesTheEndpointAndNamesTheIndicatorStartsAsTheManualSays() {
        new WebApplicationContextRunner()
                .withUserConfiguration(Plain.class)
                .withPropertyValues(
                        POOL,
                        "management.endpoints.web.exposure.include=health,executors,executorconsole",
                        "management.endpoint.health.group.readiness.include=executors,ping",
                        "management.health.executors.out-of-service-when-full=orders",
                        "spring.cloud.config.enabled=false")
                .withPropertyValues(DocPage.named("fleet.md")
                        .block("properties", OFF)
                        .lines()
                        .toArray(String[]::new))
                .run(SwitchesTest::assertNothingOfOurs);
    }

    @Test
    @ExtendWith(CapturedLog.class)
    void theLogNamesThePoolsThatAreNotMade(CapturedOutput output) {
        assertThat(new SpringApplication().getInitializers()).hasAtLeastOneElementOfType(SwitchedOffNotice.class);
        var shop = runner.withInitializer(new SwitchedOffNotice()).withBean(Shop.class);

        shop.withPropertyValues(POOL).run(context -> assertThat(context).hasNotFailed());
        assertThat(output).doesNotContain("do not exist");

        shop.withPropertyValues(OFF, POOL, "executors.schedulers.reports=")
                .run(context ->
                        assertThat(context).getFailure().hasRootCauseInstanceOf(NoSuchBeanDefinitionException.class));
        assertThat(output)
                .contains(
                        "executors.enabled is false, so the declared pools [orders, reports] do not exist",
                        "@TaskKey and @TaskPriority do nothing");
    }

    record Legacy(Executor orderEvents) {}

    @Test
    void aPoolThatIsNotMadeIsNotReplacedByAnotherExecutor() {
        var off = runner.withInitializer(new SwitchedOffNotice())
                .withPropertyValues(OFF, "EXECUTORS_POOLS_ORDER_EVENTS_CORESIZE=many", "executors.pool.x.core-size=1");
        off.withBean(DefaultRolesTest.ByType.class)
                .run(context -> assertThat(context).hasNotFailed());
        off.withBean(Legacy.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("'order-events'", "executors.enabled", "bean named 'orderEvents'"));
        off.withBean(Legacy.class)
                .withBean("orderEvents", SyncTaskExecutor.class)
                .run(context ->
                        assertThat(context.getBean(Legacy.class).orderEvents()).isInstanceOf(SyncTaskExecutor.class));
    }

    @Test
    void withoutAdoptionOnlyThePoolsThatTheApplicationNamesAreThere() {
        ThreadPoolExecutor legacy = (ThreadPoolExecutor) Executors.newFixedThreadPool(1);
        ThreadFactory factory = legacy.getThreadFactory();
        runner.withInitializer(variables("EXECUTORS_ADOPTION_ENABLED=false"))
                .withPropertyValues(POOL, "executors.adopted.legacy.max-size=5")
                .withBean("legacy", ThreadPoolExecutor.class, () -> legacy)
                .withBean("own", PoolAdapter.class, SparseAdapter::new)
                .run(context -> {
                    DefaultPoolRegistry registry = context.getBean(DefaultPoolRegistry.class);
                    assertThat(registry.pools()).map(RegisteredPool::name).containsExactly("orders", "own");
                    assertThat(context).doesNotHaveBean("executorsListenerPools");
                    assertThat(legacy.getThreadFactory()).isSameAs(factory);
                    assertThat(legacy.getMaximumPoolSize()).isOne();
                    assertThat(registry.reloadStatus().unapplied()).hasSize(1);

                    context.getBean(PoolRegistry.class).adopt("legacy", legacy);
                    assertThat(registry.find("legacy")).isPresent();
                });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "enabled=nope",
                "enabled=",
                "enabled=${UNSET}",
                "adoption.enabled=flase",
                "automatic-first-aid=always",
                "adoption-enabled=false"
            })
    void aSwitchThatCannotBeObeyedStopsTheStart(String setting) {
        runner.withPropertyValues("executors." + setting)
                .run(context -> assertThat(context)
                        .getFailure()
                        .isInstanceOf(RefusedSettingsException.class)
                        .hasMessageContainingAll(setting.split("=")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"executors.enabled", "executors.adoption.enabled"})
    void theWatchedFileCannotHoldASwitch(String key, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("pools.yml"), key + ": false\n");
        runner.withPropertyValues("executors.watch.file=" + file)
                .run(context -> assertThat(context)
                        .getFailure()
                        .isInstanceOf(RefusedSettingsException.class)
                        .hasMessageContaining(key));
    }

    /** As after an ahead-of-time build, the key is set once the conditions have been evaluated. */
    @ParameterizedTest
    @ValueSource(strings = {"executors.enabled", "executors.adoption.enabled"})
    void aSwitchThatComesTooLateStopsTheStart(String key) {
        runner.withInitializer(context -> ((GenericApplicationContext) context)
                        .registerBean(Late.class, () -> new Late(context, key), new BeanDefinitionCustomizer[0]))
                .run(context -> assertThat(context).getFailure().hasMessageContainingAll(key, "ahead of time"));
    }

    private record Late(ConfigurableApplicationContext context, String key)
            implements BeanDefinitionRegistryPostProcessor, PriorityOrdered {
        @Override
        public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
            TestPropertyValues.of(key + "=false").applyTo(context);
        }

        @Override
        public int getOrder() {
            return LOWEST_PRECEDENCE;
        }
    }
}
