package dev.executors.boot.actuate;

import static dev.executors.boot.actuate.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.boot.BootLine;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.openqa.selenium.By;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpMethod;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.reactive.EnableWebFluxSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;

/** The console in a real browser. CSRF protection is on in every application here. */
@EnabledIf(
        value = "dev.executors.boot.actuate.Browser#isInstalled",
        disabledReason = "chromium and chromedriver are not on the PATH")
class ConsoleIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    private static Browser browser;
    private static RunningApp shop;

    static class Roles {
        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.authorizeHttpRequests(requests -> requests.requestMatchers(HttpMethod.GET)
                            .authenticated()
                            .anyRequest()
                            .hasRole("WRITER"))
                    .formLogin(Customizer.withDefaults())
                    .headers(headers ->
                            headers.contentSecurityPolicy(csp -> csp.policyDirectives("default-src 'self' data:")))
                    .build();
        }

        @Bean
        InMemoryUserDetailsManager users() {
            return new InMemoryUserDetailsManager(Stream.of("READER", "WRITER")
                    .map(role -> User.withUsername(role)
                            .password("{noop}test")
                            .roles(role)
                            .build())
                    .toList());
        }
    }

    static class CookieToken {
        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.csrf(BootLine::singlePageApplication)
                    .headers(headers -> headers.disable())
                    .build();
        }
    }

    @EnableWebFluxSecurity
    static class ReactiveToken {
        @Bean
        SecurityWebFilterChain security(ServerHttpSecurity http) {
            return http.build();
        }
    }

    @BeforeAll
    static void start() {
        browser = new Browser();
        shop = app(
                Roles.class,
                RunningApp.WRITABLE,
                "server.servlet.context-path=/shop",
                "executors.pools.busy.core-size=1",
                "executors.pools.busy.queue-capacity=5",
                "executors.pools.busy.rejection-policy=discard",
                "executors.pools.steady.core-size=1");
    }

    @AfterAll
    static void stop() {
        browser.close();
        shop.close();
    }

    @AfterEach
    void nothingWentWrongInThePage() {
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void aResizeIsPreviewedAppliedForATimeAndDropped() {
        RegisteredPool orders = pool(shop, "orders");
        openShop("WRITER", "orders");

        browser.type("coreSize", "8");
        browser.awaitText("#preview", "coreSize 8", "maxSize 4");
        assertThat(browser.find("#apply").isEnabled()).isFalse();

        browser.type("maxSize", "16");
        browser.type("reason", "sale");
        browser.find("[name=revertAfter]").sendKeys("15");
        browser.awaitText("#preview", "core-size 2 → 8", "max-size 4 → 16", "reverts after 15 minutes");
        assertThat(orders.settings().coreSize()).isEqualTo(2);

        browser.click("#apply");
        browser.awaitText("#history", "core-size 2 → 8", "sale", "WRITER, until");
        assertThat(orders.settings().maxSize()).isEqualTo(16);
        assertThat(orders.snapshot().revertsAt()).hasSize(2);

        browser.type("coreSize", "3");
        browser.awaitText("#preview", "core-size 8 → 3", "reverts after 15 minutes");
        orders.change(Map.of("coreSize", 4, "reason", "a long story ".repeat(30)), "colleague");
        browser.awaitText("#preview", "changed meanwhile", "core-size 4 → 3");
        browser.awaitText("#history", "colleague");
        eventually(() -> assertThat(browser.find("#history td:last-child span").getSize().height)
                .as("the user's name, on one line beside a long reason")
                .isLessThan(25));

        browser.click("#drop");
        browser.awaitText("#preview", "core-size 4 → 2");
        assertThat(orders.settings().coreSize()).isEqualTo(4);
        browser.click("#apply");
        eventually(() -> assertThat(orders.snapshot().overrides()).isEmpty());
    }

    @Test
    void aReaderSeesAPoolInTroubleAndCannotChangeIt() {
        ManagedPool busy = shop.context.getBean("busy", ManagedPool.class);
        CountDownLatch end = new CountDownLatch(1);
        openShop("READER", "orders");
        try {
            browser.awaitText("#closed", "You may read the pools, but not change them.");
            assertThat(browser.find("#resize").isDisplayed()).isFalse();
            browser.click("#pools a[href='#busy']");
            eventually(() -> {
                busy.submit(() -> {
                    end.await();
                    return null;
                });
                assertThat(browser.find("#pools [aria-current]").getText()).contains("rejecting", "1 / 1", "5 / 5");
            });
            eventually(() -> assertThat(browser.find("#charts").getText()).containsPattern("waiting\\W*5"));
            browser.click("#diagnose");
            browser.awaitText("#diagnosis", "A task seems stuck", "busy-1");
            assertThat(browser.driver.findElements(By.cssSelector("#charts canvas")))
                    .hasSize(4);

            browser.driver.executeCdpCommand(
                    "Emulation.setDeviceMetricsOverride",
                    Map.of("width", 360, "height", 700, "deviceScaleFactor", 1, "mobile", true));
            eventually(() -> assertThat(browser.driver.executeScript("return document.documentElement.scrollWidth"))
                    .isEqualTo(360L));
        } finally {
            end.countDown();
            browser.driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
        }
    }

    @Test
    void namesReasonsThreadsAndFramesStayText() {
        try (ManagedPool pool = ManagedPool.builder(MARKUP + " #?&\"'é").build()) {
            RegisteredPool registered =
                    shop.context.getBean(DefaultPoolRegistry.class).register(pool, null);
            registered.change(Map.of("coreSize", 3, "reason", "reason" + MARKUP), "user" + MARKUP);
            pool.submit(() -> {
                var failure = new IllegalStateException();
                failure.setStackTrace(
                        new StackTraceElement[] {new StackTraceElement("Frame" + MARKUP, "run", "F.java", 1)});
                throw failure;
            });
            pool.submit(() -> new CountDownLatch(1).await(1, TimeUnit.HOURS));
            try {
                openShop("WRITER", "orders");
                eventually(() ->
                        browser.driver.findElement(By.partialLinkText(MARKUP)).click());

                browser.awaitText("#name", pool.name());
                browser.awaitText("#history", "reason" + MARKUP, "user" + MARKUP);
                browser.awaitText("#diagnosis", "Frame" + MARKUP, pool.name() + "-");
                browser.type("coreSize", MARKUP);
                browser.awaitText("#preview", MARKUP);
                assertThat(browser.driver.findElements(By.tagName("img"))).isEmpty();
            } finally {
                pool.shutdownNow();
                shop.context.getBean(DefaultPoolRegistry.class).unregister(pool.name());
            }
        }
    }

    @Test
    void advisedSizesGoThroughTheFormsPreview() {
        ManagedPool steady = shop.context.getBean("steady", ManagedPool.class);
        try (var load = ManagedScheduler.builder("load").build()) {
            load.scheduleAtFixedRate(
                    () -> steady.submit(() -> {
                        Thread.sleep(30);
                        return null;
                    }),
                    0,
                    20,
                    TimeUnit.MILLISECONDS);
            openShop("WRITER", "steady");

            browser.click("#advice button");

            browser.awaitText("#preview", "core-size 1 → ");
            assertThat(steady.settings().coreSize()).isEqualTo(1);
        } finally {
            steady.shutdownNow();
        }
    }

    @Test
    void itWorksOnAManagementPortWithRemappedPathsAndACookieTokenButNotInAFrame() {
        try (var app = app(
                CookieToken.class,
                RunningApp.WRITABLE,
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "management.server.base-path=/admin",
                "management.endpoints.web.base-path=/",
                "management.endpoints.web.path-mapping.executors=pools",
                "management.endpoints.web.path-mapping.executorconsole=ui/pools")) {
            resize(app, "/admin/ui/pools");

            open(app, "/admin/ui/pools/dom.js");
            browser.driver.executeScript(
                    "document.body.append(Object.assign(document.createElement('iframe'), {src: '/admin/ui/pools'}))");
            browser.driver.switchTo().frame(0);
            browser.awaitText("#closed", "inside a frame");
            browser.driver.switchTo().defaultContent();
        }
    }

    @Test
    void itWorksUnderWebFlux() {
        try (var app = app(ReactiveToken.class, RunningApp.WRITABLE, "spring.main.web-application-type=reactive")) {
            assertThat(app.post("orders", "{'coreSize': 3}").status()).isEqualTo(403);
            resize(app, "/actuator/executorconsole");
        }
    }

    @Test
    void itIsReadOnlyWhenWritesAreClosedAndSaysWhenItLosesTheApplication() {
        try (var app = app(CookieToken.class)) {
            open(app, "/actuator/executorconsole#orders");
            browser.awaitText("#closed", "Writes are closed");
            browser.awaitText("#diagnosis", "The pool is idle.");
            assertThat(browser.find("#resize").isDisplayed()).isFalse();
        }
        browser.awaitText("#notice", "The application does not answer.");
    }

    @Test
    void itSaysWhatIsMissingIfTheEndpointIsNotExposed() {
        try (var app = app(CookieToken.class, "management.endpoints.web.exposure.include=executorconsole")) {
            open(app, "/actuator/executorconsole");
            browser.awaitText("#notice", "Add executors to management.endpoints.web.exposure.include");
        }
    }

    private static void resize(RunningApp app, String path) {
        open(app, path + "#orders");
        browser.awaitText("#name", "orders");
        browser.type("coreSize", "3");
        browser.click("#apply");
        browser.awaitText("#history", "core-size 2 → 3");
        assertThat(pool(app, "orders").settings().coreSize()).isEqualTo(3);
    }

    private static void openShop(String user, String pool) {
        browser.driver.get("about:blank");
        browser.driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
        open(shop, "/shop/login");
        browser.type("username", user);
        browser.type("password", "test");
        browser.click("button");
        eventually(() -> assertThat(browser.driver.getCurrentUrl()).doesNotContain("login"));
        open(shop, "/shop/actuator/executorconsole#" + pool);
        browser.awaitText("#name", pool);
    }

    private static void open(RunningApp app, String path) {
        browser.driver.get("http://127.0.0.1:" + app.port() + path);
    }

    private static RegisteredPool pool(RunningApp app, String name) {
        return app.context.getBean(PoolRegistry.class).find(name).orElseThrow();
    }

    private static RunningApp app(Class<?> security, String... properties) {
        List<String> orders = List.of("executors.pools.orders.core-size=2", "executors.pools.orders.max-size=4");
        return new RunningApp(
                security, Stream.concat(orders.stream(), Stream.of(properties)).toArray(String[]::new));
    }
}
