package dev.executors.boot.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.ManagedPool;
import dev.executors.PoolSettings;
import dev.executors.boot.DocPage;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.boot.actuate.autoconfigure.endpoint.PropertiesEndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.task.TaskExecutor;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

class SpringDocsTest {
    private static final String YAML_BLOCK = "(?s)```yaml\n(.*?)```";

    @ParameterizedTest
    @ValueSource(strings = {"spring.md", "migrating.md"})
    void everyExampleStarts(String page) throws IOException {
        assertThat(examples(page, YAML_BLOCK))
                .isNotEmpty()
                .allSatisfy(yaml ->
                        runnerWith(yaml).run(context -> assertThat(context).hasNotFailed()));
    }

    @Test
    void theReadmesExampleDeclaresAPoolAndOpensTheEndpoint() throws IOException {
        runnerWith(examples("../README.md", YAML_BLOCK).get(0)).run(context -> {
            assertThat(settings(context, "orders")).hasToString("{core-size: 4, max-size: 16, queue-capacity: 500}");
            assertThat(context).hasBean("orders").hasBean("executorsWebExtension");
            assertThat(new PropertiesEndpointAccessResolver(context.getEnvironment())
                            .accessFor(EndpointId.of("executors"), Access.READ_ONLY))
                    .isEqualTo(Access.UNRESTRICTED);
        });
    }

    @Test
    void theStartersBeansKeepOutOfTheWayOfTheApplicationsNames() {
        StarterContexts.runner().run(context -> {
            var beans = context.getBeanFactory();
            assertThat(beans.getBeanDefinitionNames())
                    .filteredOn(name -> beans.getBeanDefinition(name) instanceof AnnotatedBeanDefinition bean
                            && bean.getFactoryMethodMetadata() != null
                            && bean.getFactoryMethodMetadata()
                                    .getDeclaringClassName()
                                    .startsWith("dev.executors."))
                    .isNotEmpty()
                    .allSatisfy(name -> assertThat(name).matches("executors[A-Z].*"));
        });
    }

    @Test
    void theMigratedPoolsHaveTheSettingsOfBoots() throws IOException {
        DocPage page = DocPage.named("migrating.md");
        ApplicationContextRunner migrated = runnerWith(page.block("yaml", "primary-pool: tasks"));

        runnerWith(page.block("yaml", "execution:"))
                .withUserConfiguration(Scheduling.class)
                .run(before -> migrated.run(after -> Map.of("applicationTaskExecutor", "tasks", "taskScheduler", "jobs")
                        .forEach((boots, ours) -> assertThat(
                                        settings(before, boots).given())
                                .isNotEmpty()
                                .allSatisfy((setting, value) -> assertThat(
                                                settings(after, ours).get(setting))
                                        .as(setting.key())
                                        .isEqualTo(value)))));
    }

    static class ExecutorBean {
        @Bean
        ThreadPoolTaskExecutor taskExecutor() {
            ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
            executor.setCorePoolSize(2);
            executor.setMaxPoolSize(50);
            executor.setQueueCapacity(10_000);
            executor.setThreadNamePrefix("shop-task-");
            executor.setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy());
            return executor;
        }
    }

    @Test
    void thePoolOfTheGuideServesAsItsBeanDid() throws IOException {
        DocPage page = DocPage.named("migrating.md");
        page.assertShows("ThreadPoolTaskExecutor taskExecutor", SpringDocsTest.class);
        ApplicationContextRunner withBean = StarterContexts.runner().withUserConfiguration(ExecutorBean.class);
        ApplicationContextRunner withPool = runnerWith(page.block("yaml", "taskExecutor:"));
        List<Object> seen = new ArrayList<>();

        for (ApplicationContextRunner runner : List.of(withBean, withPool)) {
            runner.withPropertyValues("executors.pools.mail.core-size=1")
                    .withUserConfiguration(SpringTasksTest.Work.class)
                    .run(context -> {
                        PoolSettings settings = settings(context, "taskExecutor");
                        seen.add(List.of(
                                context.getBean(SpringTasksTest.Work.class)
                                        .unqualified()
                                        .get(),
                                List.of(context.getBeanNamesForType(TaskExecutor.class)),
                                settings.coreSize(),
                                settings.maxSize(),
                                settings.queueCapacity()));
                    });
        }

        assertThat(seen).hasSize(2).containsOnly(List.of("shop-task-1", List.of("taskExecutor"), 2, 50, 10_000));
    }

    @Test
    void theRunbooksResizeIsAccepted() throws IOException {
        Map<String, Object> request = JsonParserFactory.getJsonParser()
                .parseMap(examples("runbooks.md", "-d '(.*)'").get(0));

        StarterContexts.runner()
                .withPropertyValues("executors.pools.orders.core-size=2")
                .run(context -> {
                    context.getBean(PoolRegistry.class)
                            .find("orders")
                            .orElseThrow()
                            .change(request, null);
                    assertThat(settings(context, "orders").coreSize()).isEqualTo(request.get("coreSize"));
                });
    }

    @Test
    void theRunbooksFirstAidIsAccepted() throws IOException {
        List<String> requests = examples("runbooks.md", "\\| `(\\{.*})`");

        StarterContexts.runner()
                .withPropertyValues("executors.pools.orders.core-size=2")
                .run(context -> {
                    context.getBean("orders", ManagedPool.class)
                            .named("OrderService.export")
                            .submit(() -> {})
                            .get();
                    RegisteredPool orders =
                            context.getBean(PoolRegistry.class).find("orders").orElseThrow();
                    requests.forEach(request ->
                            orders.change(JsonParserFactory.getJsonParser().parseMap(request), null));
                    assertThat(orders.history()).isNotEmpty().hasSameSizeAs(requests);
                });
    }

    private static PoolSettings settings(ApplicationContext context, String pool) {
        return context.getBean(PoolRegistry.class).find(pool).orElseThrow().settings();
    }

    static ApplicationContextRunner runnerWith(String yaml) throws IOException {
        PropertySource<?> source = new YamlPropertySourceLoader()
                .load("example", new ByteArrayResource(yaml.getBytes(UTF_8)))
                .get(0);
        return StarterContexts.runner()
                .withInitializer(
                        context -> context.getEnvironment().setConversionService(new ApplicationConversionService()))
                .withInitializer(
                        context -> context.getEnvironment().getPropertySources().addFirst(source));
    }

    private static List<String> examples(String page, String regex) throws IOException {
        return Pattern.compile(regex)
                .matcher(Files.readString(Path.of("../docs", page)))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    @EnableScheduling
    static class Scheduling {}
}
