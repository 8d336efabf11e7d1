package dev.executors.boot.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import com.sun.net.httpserver.HttpServer;
import dev.executors.ManagedPool;
import dev.executors.PoolCondition;
import dev.executors.boot.CapturedLog;
import dev.executors.boot.DocPage;
import dev.executors.boot.PoolIncident;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.autoconfigure.StarterContexts;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.diagnosis.Verdict;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.boot.logging.logback.StructuredLogEncoder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationListener;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.event.EventListener;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.core.env.Environment;
import org.springframework.http.MediaType;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.mock.env.MockEnvironment;
import org.springframework.web.client.RestClient;

/** An incident from its pool to the endpoint, a listener and a chat. */
class IncidentsTest {
    private final CompletableFuture<Void> dependency = new CompletableFuture<>();
    private final ApplicationContextRunner runner = StarterContexts.runner()
            .withPropertyValues(
                    "management.endpoints.web.exposure.include=executors",
                    "spring.application.name=shop",
                    "HOSTNAME=shop-x2k");

    @AfterEach
    void letGo() {
        dependency.complete(null);
    }

    static class IncidentChat {
        private final RestClient chat;

        IncidentChat(@Value("${chat.webhook}") URI webhook) {
            var http = new SimpleClientHttpRequestFactory();
            http.setConnectTimeout(Duration.ofSeconds(2));
            http.setReadTimeout(Duration.ofSeconds(2));
            chat = RestClient.builder().requestFactory(http).baseUrl(webhook).build();
        }

        @EventListener
        void post(PoolIncident it) {
            String text = it.stage() + " " + it.pool() + " on " + it.instance();
            var plain = Map.of(
                    "type", "plain_text", "text", text + ": " + it.diagnosis().summary());
            var body = Map.of("blocks", List.of(Map.of("type", "section", "text", plain)));
            chat.post()
                    .contentType(MediaType.APPLICATION_JSON)
                    .body(body)
                    .retrieve()
                    .toBodilessEntity();
        }
    }

    static class Heard {
        final BlockingQueue<PoolIncident> events = new LinkedBlockingQueue<>();

        @EventListener
        void hear(PoolIncident incident) {
            events.add(incident);
        }
    }

    @Test
    void aHangIsPublishedPostedShownAndWrittenOutAtTheStop() throws Exception {
        String name = "<!channel> \"mail\" *now*";
        BlockingQueue<String> posts = new LinkedBlockingQueue<>();
        HttpServer chat = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        chat.createContext("/hook", exchange -> {
            posts.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        chat.start();
        Heard heard = new Heard();
        Logger logger = (Logger) LoggerFactory.getLogger("dev.executors.diagnosis");
        BlockingQueue<ILoggingEvent> lines = new LinkedBlockingQueue<>();
        AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
            @Override
            protected void append(ILoggingEvent line) {
                line.prepareForDeferredProcessing();
                lines.add(line);
            }
        };
        CapturedLog.flush();
        appender.start();
        logger.addAppender(appender);
        try {
            runner.withBean(IncidentChat.class)
                    .withBean(Heard.class, () -> heard)
                    .withPropertyValues(
                            "executors.pools.orders.core-size=1",
                            "chat.webhook=http://127.0.0.1:" + chat.getAddress().getPort() + "/hook")
                    .run(context -> {
                        ManagedPool orders = context.getBean("orders", ManagedPool.class);
                        RegisteredPool pool = context.getBean(PoolRegistry.class)
                                .find("orders")
                                .orElseThrow();
                        PoolDiagnosers diagnosers = context.getBean(PoolDiagnosers.class);
                        assertThat(diagnosers.verdictOf(pool)).contains(Verdict.HEALTHY);
                        try (var trace = MDC.putCloseable("traceId", "4bf92f35")) {
                            orders.named(name).execute(dependency::join);
                        }
                        orders.named(name).execute(() -> {});

                        PoolIncident began = heard.events.poll(1, MINUTES);
                        assertThat(began)
                                .returns(PoolIncident.Stage.BEGAN, PoolIncident::stage)
                                .returns("shop@shop-x2k", PoolIncident::instance)
                                .returns("4bf92f35", PoolIncident::traceId);
                        assertThat(diagnosers.verdictOf(pool)).contains(Verdict.BLOCKED);
                        assertShown(context.getBean(ExecutorsEndpoint.class), began.id());
                        dependency.complete(null);
                    });
        } finally {
            chat.stop(0);
            CapturedLog.flush();
            logger.detachAppender(appender);
        }

        assertThat(heard.events).singleElement().returns(PoolIncident.Stage.STOPPED, PoolIncident::stage);
        ILoggingEvent atStop = lines.stream()
                .filter(line -> line.getMessage().startsWith("Pool 'orders' is still in trouble at the stop"))
                .findFirst()
                .orElseThrow();
        String id = heard.events.remove().id();
        assertThat(structured("ecs", atStop))
                .extractingByKey("incident", MAP)
                .containsEntry("id", id)
                .containsEntry("stage", "stopped")
                .containsEntry("traceId", "4bf92f35");
        assertThat(structured("logstash", atStop))
                .containsEntry("incident.id", id)
                .containsEntry("incident.verdict", "blocked");
        assertThat(structured("gelf", atStop))
                .containsEntry("_incident.id", id)
                .containsEntry("_incident.pool", "orders");
        DocPage.named("incidents.md").assertShows("class IncidentChat", IncidentsTest.class);
        assertThat(posts).hasSize(2).last().asString().contains("STOPPED orders on shop@shop-x2k");
        assertThat(JsonParserFactory.getJsonParser().parseMap(posts.remove()))
                .containsOnlyKeys("blocks")
                .extractingByKey("blocks", LIST)
                .singleElement(MAP)
                .extractingByKey("text", MAP)
                .containsEntry("type", "plain_text")
                .extractingByKey("text")
                .asString()
                .startsWith("BEGAN orders on shop@shop-x2k: ")
                .contains(name);
    }

    private static Map<String, Object> structured(String format, ILoggingEvent line) {
        LoggerContext context = new LoggerContext();
        context.putObject(Environment.class.getName(), new MockEnvironment());
        StructuredLogEncoder encoder = new StructuredLogEncoder();
        encoder.setContext(context);
        encoder.setFormat(format);
        encoder.start();
        return JsonParserFactory.getJsonParser().parseMap(new String(encoder.encode(line), UTF_8));
    }

    private static void assertShown(ExecutorsEndpoint endpoint, String id) {
        assertThat(endpoint.view("orders", "incidents").get("incidents"))
                .asInstanceOf(LIST)
                .singleElement(MAP)
                .containsOnlyKeys("id", "instance", "began", "turnedAway", "traceId", "diagnosis", "causes")
                .containsEntry("id", id)
                .extractingByKey("causes", LIST)
                .singleElement(MAP)
                .containsOnlyKeys("time", "diagnosis");
        assertThat(endpoint.view("orders", "incidents", Map.of("id", id)).get("incidents"))
                .asInstanceOf(LIST)
                .singleElement(MAP)
                .extractingByKey("timeline", LIST)
                .last(MAP)
                .hasEntrySatisfying(
                        "oldestRunning", millis -> assertThat((double) millis).isGreaterThan(900))
                .containsKey("oldestWait");
        assertThatThrownBy(() -> endpoint.view("orders", "incidents", Map.of("id", "1-2")))
                .isInstanceOf(ExecutorsEndpoint.NotFound.class)
                .hasMessageContaining("is no incident of this pool on shop@shop-x2k");
    }

    static class HeardAtOnce implements ApplicationListener<PayloadApplicationEvent<PoolIncident>> {
        final CompletableFuture<PoolIncident> first = new CompletableFuture<>();

        @Override
        public void onApplicationEvent(PayloadApplicationEvent<PoolIncident> event) {
            first.complete(event.getPayload());
        }

        @Override
        public boolean supportsAsyncExecution() {
            return false;
        }
    }

    @Test
    void aHangOfTheMulticastersOwnPoolReachesAListenerThatDeclinesThatPool() {
        var multicaster = new SimpleApplicationEventMulticaster();
        runner.withBean("applicationEventMulticaster", SimpleApplicationEventMulticaster.class, () -> multicaster)
                .withBean(Heard.class)
                .withBean(HeardAtOnce.class)
                .withPropertyValues("executors.pools.events.core-size=1")
                .run(context -> {
                    ManagedPool events = context.getBean("events", ManagedPool.class);
                    multicaster.setTaskExecutor(events);
                    try {
                        events.execute(dependency::join);
                        events.execute(() -> {});

                        assertThat(context.getBean(HeardAtOnce.class).first.get(1, MINUTES))
                                .returns("events", PoolIncident::pool);
                        assertThat(context.getBean(Heard.class).events).isEmpty();
                    } finally {
                        dependency.complete(null);
                    }
                });
    }

    @Test
    void anAdoptedBatchNeedsOnlyItsTargetWait() {
        runner.withBean("batch", ExecutorService.class, () -> Executors.newFixedThreadPool(1))
                .withBean("other", ExecutorService.class, () -> Executors.newFixedThreadPool(1))
                .withPropertyValues("executors.adopted.batch.target-wait=1h")
                .run(context -> {
                    for (String name : List.of("batch", "other", "batch", "other")) {
                        context.getBean(name, ExecutorService.class).execute(dependency::join);
                    }
                    PoolRegistry registry = context.getBean(PoolRegistry.class);
                    var batch = Recordings.of(registry.find("batch").orElseThrow());
                    var other = Recordings.of(registry.find("other").orElseThrow());
                    try {
                        await().atMost(1, MINUTES).until(() -> !other.troubles().isEmpty());

                        assertThat(batch.condition()).isEqualTo(PoolCondition.OK);
                        assertThat(batch.troubles()).isEmpty();
                    } finally {
                        dependency.complete(null);
                    }
                });
    }

    @Test
    void aTargetWaitOfNothingIsRefusedAtItsKey() {
        runner.withBean("batch", ExecutorService.class, () -> Executors.newFixedThreadPool(1))
                .withPropertyValues("executors.adopted.batch.target-wait=0s")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining("executors.adopted.batch.target-wait"));
    }
}
