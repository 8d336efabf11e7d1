package example;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import de.codecentric.boot.admin.server.config.EnableAdminServer;
import de.codecentric.boot.admin.server.services.InstanceRegistry;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import jakarta.servlet.DispatcherType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpMethod;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.test.util.ReflectionTestUtils;

/** Runs the manual's commands, settings and filter chain on a real server with two instances. */
class AdminTest {
    private static final String PASSWORD = "only-for-this-test";
    private static final String OPERATOR = "ada:" + PASSWORD;

    private static final List<ConfigurableApplicationContext> started = new ArrayList<>();
    private static ConfigurableApplicationContext server;
    private static ConfigurableApplicationContext first;
    private static ConfigurableApplicationContext second;

    @TempDir
    Path folder;

    @EnableAutoConfiguration
    @EnableAdminServer
    static class Server {
        @Bean
        SecurityFilterChain adminSecurity(HttpSecurity http) throws Exception {
            String pools = "/applications/*/actuator/executors/**";
            http.authorizeHttpRequests(requests -> {
                requests.dispatcherTypeMatchers(DispatcherType.ASYNC, DispatcherType.ERROR)
                        .permitAll();
                requests.requestMatchers(HttpMethod.GET).authenticated();
                requests.requestMatchers("/instances", "/instances/*").hasRole("INSTANCE");
                requests.anyRequest().hasRole("OPERATOR");
            });
            http.httpBasic(Customizer.withDefaults());
            http.csrf(csrf -> csrf.ignoringRequestMatchers(pools, "/instances", "/instances/*"));
            return http.build();
        }

        @Bean
        UserDetailsService users() {
            return new InMemoryUserDetailsManager(
                    Map.of("ada", "OPERATOR", "bob", "VIEWER", "shop", "INSTANCE").entrySet().stream()
                            .map(user -> User.withUsername(user.getKey())
                                    .password("{noop}" + PASSWORD)
                                    .roles(user.getValue())
                                    .build())
                            .toList());
        }
    }

    @EnableAutoConfiguration
    static class Shop {
        /** The chain of docs/security.md. It matches by path, since the lines of Boot keep EndpointRequest apart. */
        @Bean
        SecurityFilterChain executorsSecurity(HttpSecurity http) throws Exception {
            String endpoint = "/actuator/executors/**";
            http.securityMatcher(endpoint);
            http.authorizeHttpRequests(requests -> {
                requests.requestMatchers(HttpMethod.GET).hasAnyRole("POOL_READER", "POOL_WRITER");
                requests.anyRequest().hasRole("POOL_WRITER");
            });
            http.httpBasic(Customizer.withDefaults());
            http.sessionManagement(session -> session.sessionCreationPolicy(SessionCreationPolicy.STATELESS));
            http.csrf(csrf -> csrf.ignoringRequestMatchers(endpoint));
            return http.build();
        }
    }

    private record Result(int exit, String output) {}

    @BeforeAll
    static void startFleet() {
        server = start(
                Server.class,
                block("properties", "instance-auth"),
                "POOL_PASSWORD=" + PASSWORD,
                "spring.boot.admin.monitor.default-timeout=60s");
        first = instance();
        second = instance();
    }

    @AfterAll
    static void stopFleet() {
        for (int i = started.size() - 1; i >= 0; i--) {
            started.get(i).close();
        }
    }

    @BeforeEach
    void reset() {
        Stream.of(first, second).forEach(instance -> orders(instance).reset(Map.of(), null));
    }

    @Test
    void onePostResizesEveryInstanceAndOneDeleteUndoesIt() throws Exception {
        assertThat(run(OPERATOR, post()).exit()).isZero();

        assertThat(check().exit()).isZero();
        assertThat(maxSizes()).containsExactly(32, 32);
        assertThat(orders(second).history().get(0).user()).isEqualTo("admin-server");
        assertThat(orders(second).history().get(0).reason()).isEqualTo("sale");

        assertThat(run(OPERATOR, block("sh", "-X DELETE")).exit()).isZero();

        assertThat(check().exit()).isZero();
        assertThat(maxSizes()).containsExactly(8, 8);
    }

    @Test
    void aRefusalShowsOnlyInTheBody() throws Exception {
        orders(second).change(Map.of("coreSize", 40, "maxSize", 40), null);

        run(OPERATOR, post().replace("\"reason\"", "\"dryRun\": true, \"reason\""));
        assertThat(check().exit()).isOne();
        assertThat(maxSizes()).containsExactly(8, 40);

        assertThat(run(OPERATOR, post().replace("-fsS", "-fsS -w '%{stderr}%{http_code}'")))
                .isEqualTo(new Result(0, "200"));

        Result check = check();
        assertThat(check.exit()).isOne();
        assertThat(outcomes(check.output())).isEqualTo(outcomes(block("text", " 400 ")));
        assertThat(maxSizes()).containsExactly(32, 40);
    }

    @Test
    void aNameThatNoInstanceHasFailsTheCheck() throws Exception {
        assertThat(run(OPERATOR, post().replace("/shop/", "/shpo/")).exit()).isZero();

        assertThat(check()).isEqualTo(new Result(1, "false\n"));
    }

    @Test
    void theServerAdmitsOnlyOperators() throws Exception {
        assertThat(run("ada:mistyped", post()).output()).contains("401");
        assertThat(run("bob:" + PASSWORD, post()).output()).contains("403");

        assertThat(maxSizes()).containsExactly(8, 8);
    }

    @Test
    void eachInstanceThatIsNotSetUpOrIsDownHasItsOwnStatus() throws Exception {
        String name = "spring.application.name=depot";
        instance(name, "management.endpoint.executors.access=read-only");
        instance(name, "spring.security.user.password=another");
        var reader = instance(name, "spring.security.user.roles=POOL_READER");
        String post = post().replace("/shop/", "/depot/");

        assertThat(run(OPERATOR, post)).isEqualTo(new Result(0, ""));
        assertThat(outcomes(check().output())).containsExactly("401", "403", "405");

        // Closing its context would end Netty's threads, which the server shares in this JVM.
        Object webServer = ReflectionTestUtils.invokeMethod(reader, "getWebServer");
        ReflectionTestUtils.invokeMethod(webServer, "stop");

        assertThat(run(OPERATOR, post)).isEqualTo(new Result(0, ""));
        assertThat(outcomes(check().output())).containsExactly("401", "405", "502");
    }

    @Test
    void theManualShowsTheServersChain() {
        assertThat(Path.of("src/test/java/example/AdminTest.java"))
                .content()
                .containsIgnoringWhitespaces(block("java", "adminSecurity"));
    }

    private static String post() {
        return block("sh", "revertAfter");
    }

    private Result check() throws Exception {
        return run(OPERATOR, block("sh", "jq -e"));
    }

    /** The instances' lines, without their ids. */
    private static List<String> outcomes(String output) {
        return output.lines()
                .filter(line -> line.contains(" "))
                .map(line -> line.substring(line.indexOf(' ')).strip())
                .sorted()
                .toList();
    }

    private Result run(String login, String commands) throws Exception {
        Path output = folder.resolve("output");
        var shell = new ProcessBuilder("sh", "-c", commands)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        shell.environment().putAll(Map.of("ADMIN", url(server), "LOGIN", login, "no_proxy", "127.0.0.1"));
        Process process = shell.start();
        try {
            assertThat(process.waitFor(90, SECONDS)).as(commands).isTrue();
            return new Result(process.exitValue(), Files.readString(output));
        } finally {
            process.descendants().forEach(ProcessHandle::destroy);
            process.destroy();
        }
    }

    private static List<Integer> maxSizes() {
        return Stream.of(first, second)
                .map(instance -> orders(instance).settings().maxSize())
                .toList();
    }

    private static RegisteredPool orders(ConfigurableApplicationContext instance) {
        return instance.getBean(PoolRegistry.class).find("orders").orElseThrow();
    }

    /** Starts an instance, and waits until the server has found its endpoint. */
    private static ConfigurableApplicationContext instance(String... differences) {
        String usual = """
                spring.application.name=shop
                executors.pools.orders.core-size=2
                executors.pools.orders.max-size=8
                spring.security.user.name=admin-server
                spring.security.user.password=%1$s
                spring.security.user.roles=POOL_WRITER
                spring.boot.admin.client.url=%2$s
                spring.boot.admin.client.username=shop
                spring.boot.admin.client.password=%1$s
                spring.boot.admin.client.period=1s
                spring.boot.admin.client.auto-deregistration=false
                spring.boot.admin.client.instance.service-host-type=ip
                """.formatted(PASSWORD, url(server));
        var instance = start(Shop.class, usual, block("properties", "exposure"), String.join("\n", differences));
        await().atMost(Duration.ofSeconds(90))
                .until(() -> server.getBean(InstanceRegistry.class)
                        .getInstances()
                        .filter(each -> each.getRegistration().getHealthUrl().startsWith(url(instance) + "/"))
                        .any(each -> each.getEndpoints().isPresent("executors"))
                        .block());
        return instance;
    }

    /** Of two properties with one key, the later wins. */
    private static ConfigurableApplicationContext start(Class<?> application, String... properties) {
        var context = new SpringApplicationBuilder(application)
                .registerShutdownHook(false)
                .properties("server.address=127.0.0.1", "server.port=0", "server.shutdown=immediate")
                .properties(Stream.of(properties).flatMap(String::lines).toArray(String[]::new))
                .run();
        started.add(context);
        return context;
    }

    private static String url(ConfigurableApplicationContext context) {
        return "http://127.0.0.1:" + context.getEnvironment().getRequiredProperty("local.server.port");
    }

    private static String block(String language, String containing) {
        try {
            return Stream.of(Files.readString(Path.of(System.getProperty("docs"), "fleet.md"))
                            .split("```"))
                    .filter(block -> block.startsWith(language + "\n") && block.contains(containing))
                    .findFirst()
                    .orElseThrow()
                    .substring(language.length() + 1);
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }
}
