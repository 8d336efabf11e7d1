package dev.executors.boot.actuate;

import static dev.executors.boot.actuate.Browser.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.PoolCondition;
import dev.executors.PoolRecorder;
import dev.executors.PoolSettings;
import dev.executors.QueueType;
import dev.executors.RejectionPolicy;
import dev.executors.Setting;
import dev.executors.boot.BootLine;
import dev.executors.boot.DocPage;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.SparseAdapter;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.boot.internal.registry.Adoptions.Unmanaged;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.boot.internal.registry.Treatment;
import dev.executors.diagnosis.Diagnosis;
import example.shop.BackOffice;
import example.shop.NightShift;
import example.shop.Packing;
import example.shop.Warehouse;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.interactions.Actions;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.EndpointRequest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.reactive.EnableWebFluxSecurity;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.MapReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.security.web.authentication.HttpStatusEntryPoint;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The console in a real browser. CSRF protection is on in every application here. */
@EnabledIf(
        value = "dev.executors.boot.actuate.Browser#isInstalled",
        disabledReason = "chromium and chromedriver are not on the PATH")
class ConsoleIT {
    private static final String CONSOLE = "/actuator/executorconsole";
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    private static final String LINK = ".incident[open] .share a";
    private static final String MARKDOWN = ".incident[open] .share button:first-of-type";
    private static final String FILE = ".incident[open] .share button:last-of-type";

    private static Browser browser;
    private static String loggedIn = "";
    private static RunningApp shop;

    private final CountDownLatch warehouseAnswers = new CountDownLatch(1);
    private final List<ManagedPool> added = new ArrayList<>();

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
            return new InMemoryUserDetailsManager(user("READER"), user("WRITER"));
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

    /** As in a JHipster application: no session, and Actuator only for an administrator's token. */
    static class BearerTokens {
        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            http.authorizeHttpRequests(requests -> {
                requests.requestMatchers(EndpointRequest.to("executorconsole")).permitAll();
                requests.requestMatchers(EndpointRequest.toAnyEndpoint()).hasRole("ADMIN");
            });
            Filter tokens = (request, response, chain) -> {
                if ("Bearer admin".equals(((HttpServletRequest) request).getHeader("Authorization"))) {
                    SecurityContextHolder.getContext()
                            .setAuthentication(new TestingAuthenticationToken("admin", "", "ROLE_ADMIN"));
                }
                chain.doFilter(request, response);
            };
            return http.addFilterBefore(tokens, AnonymousAuthenticationFilter.class)
                    .sessionManagement(session -> session.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
                    .csrf(csrf -> csrf.disable())
                    .exceptionHandling(errors ->
                            errors.authenticationEntryPoint(new HttpStatusEntryPoint(HttpStatus.UNAUTHORIZED)))
                    .build();
        }
    }

    @EnableWebFluxSecurity
    static class ReactiveLogin {
        @Bean
        SecurityWebFilterChain security(ServerHttpSecurity http) {
            return http.authorizeExchange(exchanges -> exchanges.anyExchange().authenticated())
                    .formLogin(Customizer.withDefaults())
                    .build();
        }

        @Bean
        MapReactiveUserDetailsService users() {
            return new MapReactiveUserDetailsService(user("WRITER"));
        }

        @Bean
        SimpleAsyncTaskExecutor mailer() {
            return new SimpleAsyncTaskExecutor();
        }
    }

    static class Basic {
        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.authorizeHttpRequests(requests -> requests.requestMatchers(HttpMethod.POST, "/ui/**")
                            .hasRole("WRITER")
                            .anyRequest()
                            .authenticated())
                    .httpBasic(Customizer.withDefaults())
                    .csrf(BootLine::singlePageApplication)
                    .headers(headers -> headers.disable())
                    .build();
        }

        @Bean
        InMemoryUserDetailsManager users() {
            return new InMemoryUserDetailsManager(user("READER"), user("WRITER"));
        }
    }

    /** Makes the application hang, from the console's next request for the list of pools. */
    static class Hang extends CookieToken implements Filter {
        final CountDownLatch begun = new CountDownLatch(1);
        final CountDownLatch over = new CountDownLatch(1);
        volatile boolean armed;

        @Override
        public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            if (armed && ((HttpServletRequest) request).getRequestURI().endsWith("/executors")) {
                begun.countDown();
            }
            if (begun.getCount() == 0) {
                Warehouse.reserve(over);
            }
            chain.doFilter(request, response);
        }
    }

    @RestController
    static class Checkout extends CookieToken {
        final CountDownLatch answer = new CountDownLatch(1);

        @GetMapping("/checkout")
        void checkout() {
            Warehouse.reserve(answer);
        }

        @GetMapping(path = "/checkout", params = "quick")
        void quick() {}
    }

    @EnableAsync
    @Import(BackOffice.class)
    static class Neighbours extends CookieToken {}

    @EnableScheduling
    @Import(NightShift.class)
    static class Jobs extends CookieToken {}

    @BeforeAll
    static void start() {
        browser = new Browser();
        shop = app(Roles.class, RunningApp.WRITABLE, "server.servlet.context-path=/shop");
    }

    @AfterAll
    static void stop() {
        browser.close();
        shop.close();
    }

    @AfterEach
    void nothingWentWrongInThePage() {
        browser.driver.get("about:blank");
        browser.useDesktop();
        browser.cutOff();
        warehouseAnswers.countDown();
        for (ManagedPool pool : added) {
            pool.shutdownNow();
            shop.context.getBean(DefaultPoolRegistry.class).unregister(pool.name());
        }
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void afterAnIncidentItTellsWhenItWasWhichTaskAtWhichLineAndWhy(@TempDir Path folder) throws IOException {
        ManagedPool pool = add("recovered", 1);
        block(pool, 6);
        eventually(() -> assertThat(PoolRecorder.of(pool).troubles()).hasSize(1));
        block(pool, 698);
        openShop("WRITER", "");
        // Even folded, it names its task.
        browser.awaitText("#incidents summary", "not over", "698 tasks turned away", "fulfil");
        // No task ends in a stall, so only the ages show it.
        eventually(() -> assertThat(browser.find("#charts").getText())
                .containsPattern("oldest running:?\\s*[\\d.]+ s")
                .containsPattern("oldest waiting:?\\s*[\\d.]+ s"));
        browser.driver.get("about:blank");
        pool(shop, "recovered").change(Map.of("queueCapacity", 6), "colleague");
        warehouseAnswers.countDown();
        eventually(() ->
                assertThat(PoolRecorder.of(pool).troubles().get(0).ended()).isNotNull());

        openShop("WRITER", "");

        browser.awaitText("#name", "recovered");
        browser.awaitText("#pools [aria-current]", "ok", "incident");
        String began = clock(PoolRecorder.of(pool).troubles().get(0).began());
        String[] story = {
            began,
            "698 tasks turned away",
            "fulfil",
            "Warehouse.reserve(Warehouse.java:",
            "queue-capacity 5 → 6",
            "colleague"
        };
        browser.awaitText("#incidents", story);
        assertThat(browser.findAll("#incidents .offers"))
                .as("offers of past changes")
                .isEmpty();
        browser.awaitText("#tasks", "fulfil", "698");
        browser.awaitText("#marks", "1 incident", "1 change");
        assertThat(browser.findAll("#charts canvas")).hasSize(5);
        // The queue's chart has the five tasks that waited before this page was opened.
        eventually(() -> {
            WebElement plot = browser.find("#charts figure:nth-child(4) .u-over");
            Actions sweep = new Actions(browser.driver, Duration.ZERO);
            int half = plot.getSize().width / 2;
            String legend = "";
            for (int x = half - 1; x > -half && !legend.endsWith("5"); x -= 4) {
                sweep.moveToElement(plot, x, 0).perform();
                legend = browser.find("#charts figure:nth-child(4) .u-legend").getText();
            }
            assertThat(legend).endsWith("5");
        });
        browser.click("#range [value=day]");
        browser.awaitText("#marks", "1 incident", "1 change");

        assertThat(browser.copyWith(MARKDOWN))
                .startsWith("### Incident of recovered")
                .contains(story)
                .contains("```\n")
                .doesNotContain("Latest diagnosis");
        String link = browser.copyWith(LINK);
        assertThat(browser.driver.getCurrentUrl()).isEqualTo(link);

        // A colleague has to log in first. The pool's timeline, which grows coarse with age, is not needed.
        browser.cutOff("*/recovered/timeline*");
        browser.usePhone();
        endSession();
        browser.driver.get(link);
        logIn("READER");
        browser.awaitText("#incidents", story);
        eventually(() ->
                assertThat(browser.find(".incident .charts").getText()).containsPattern("waiting:?\\s*up to 5\\b"));
        browser.awaitNoSidewaysScrolling();
        browser.useDesktop();
        Path file = browser.saveWith(FILE, folder);

        browser.driver.get(link.replace("incident=", "incident=elsewhere-"));
        browser.awaitText("#incidents .notice", "This instance does not have the incident “elsewhere-");
        assertThat(browser.findAll(".incident[open]")).isEmpty();

        // Only a service's latest hundred incidents keep their seconds. A real service's stacks are deeper than a
        // test's.
        browser.driver.executeScript("""
                const json = Response.prototype.json;
                Response.prototype.json = async function () {
                  const answer = await json.call(this);
                  if (this.url.includes('?id=')) {
                    const [incident] = answer.incidents;
                    const library = name => [...Array(14).keys()].map(at => `org.${name}.C.call${at}()`);
                    const frame = 'com.acme.bills.Bill.issue()';
                    const stack = [...library('jdbc'), frame, ...library('aop'), 'com.acme.web.Routes.bill()', ...library('mvc')];
                    incident.timeline = [];
                    const [group] = incident.diagnosis.stacks;
                    incident.diagnosis.summary = `All wait at ${group.frame}. One holds it, reading at ${frame}.`;
                    incident.diagnosis.stacks.push(...['queueing', 'reading'].map(doing => ({...group, doing, frame, stack})));
                  }
                  return answer;
                };""");
        browser.click("#incidents summary");
        browser.awaitText(".incident[open]", "too old to have kept its charts", "queue-capacity 5 → 6");
        assertThat(browser.findAll(".incident figure")).isEmpty();
        assertThat(browser.copyWith(MARKDOWN))
                .containsSubsequence("1 reading at", "1 queueing at", "1 waiting for")
                .contains("""
                org.jdbc.C.call3()
                …
                org.jdbc.C.call13()
                com.acme.bills.Bill.issue()
                …
                com.acme.web.Routes.bill()
                …
                ```""");

        openAlone(file);
        browser.awaitText("body", story);
        assertThat(browser.find("body").getText())
                .containsSubsequence("Blocked from", "RECOMMENDED AT", "CHANGES MEANWHILE", "Tasks a second");
        browser.awaitText("pre", "example.shop.Warehouse.reserve");
        assertThat(browser.findAll("figure img"))
                .hasSize(5)
                .allMatch(chart -> Integer.parseInt(chart.getDomProperty("naturalWidth")) > 200);
        assertThat(browser.find(".charts").getText()).containsPattern("waiting:?\\s*up to 5\\b");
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
        browser.choose("revertAfter", "15");
        browser.awaitText("#preview", "core-size 2 → 8", "max-size 4 → 16", "reverts after 15 minutes");
        assertThat(orders.settings().coreSize()).isEqualTo(2);

        apply();
        browser.awaitText("#history", "core-size 2 → 8", "sale", "WRITER, until");
        assertThat(orders.settings().maxSize()).isEqualTo(16);
        assertThat(orders.snapshot().revertsAt()).hasSize(2);
        browser.click("#yaml summary");
        browser.awaitText("#yaml", "orders:", "core-size: 8 # until", "max-size: 16");
        assertThat(browser.copyWith("#yaml button"))
                .startsWith("executors:\n  pools:\n    orders:\n      core-size: 8");

        browser.click("#drop");
        browser.awaitText("#preview", "core-size 8 → 2");
        assertThat(orders.settings().coreSize()).isEqualTo(8);
        apply();
        eventually(() -> assertThat(orders.snapshot().overrides()).isEmpty());
        eventually(() -> assertThat(browser.find("#overrides").getText()).isEmpty());
    }

    @Test
    void eachTimerCanBeExtendedOrRemovedAlone() {
        add("timed", 1);
        RegisteredPool timed = pool(shop, "timed");
        timed.change(Map.of("maxSize", 4, "runTimeout", "30s", "revertAfter", "5d"), "colleague");
        timed.change(Map.of("paused", true, "revertAfter", "15m"), "colleague");
        Instant first = timed.snapshot().revertsAt().get(Setting.PAUSED);
        openShop("WRITER", "timed");

        browser.click("[aria-label='Extend the timer of paused true']");
        browser.awaitText("#preview", "paused stays true", "reverts after 1 hour");
        apply();
        browser.awaitText("#history", "the timer changed");
        assertThat(timed.snapshot().revertsAt().get(Setting.PAUSED))
                .isBetween(first.plusSeconds(60), first.plusSeconds(3600));
        assertThat(timed.snapshot().revertsAt().get(Setting.MAX_SIZE)).isAfter(first.plus(Duration.ofDays(4)));

        browser.click("[aria-label^='Remove the timer of'][aria-label*=max-size]");
        browser.awaitText("#preview", "max-size stays 4", "run-timeout stays 30s", "lasts until a restart");
        apply();
        browser.awaitText("#history", "has no timer now");
        assertThat(timed.snapshot().revertsAt()).containsOnlyKeys(Setting.PAUSED);
        assertThat(timed.settings().maxSize()).isEqualTo(4);
    }

    @Test
    void anotherSettingWaitsForAChoiceAndFixedChoicesAreLists() {
        openShop("WRITER", "orders");

        browser.chooseIn("#other", "run");
        assertThat(browser.findAll("[name=rejectionPolicy], [name=runTimeout]")).isEmpty();
        browser.find("#other").sendKeys(Keys.ENTER);
        assertThat(browser.driver.switchTo().activeElement().getDomAttribute("name"))
                .isEqualTo("runTimeout");

        for (Setting setting : pool(shop, "orders").changeable()) {
            Object[] choices = setting.type() == Boolean.class
                    ? new Object[] {false, true}
                    : setting.type().getEnumConstants();
            String name = Spelling.camelCase(setting);
            if (choices != null) {
                for (WebElement option : browser.findAll("#other [value=" + name + "]")) {
                    option.click();
                    browser.click("#add");
                }
                assertThat(browser.findAll("select[name=" + name + "] option"))
                        .map(option -> option.getDomProperty("value"))
                        .containsExactlyInAnyOrderElementsOf(
                                Stream.of(choices).map(Setting::format).toList());
            }
        }
    }

    @Test
    void aChangeThatTheNetworkLostIsSettledAndCanBeSentAgain() {
        ManagedPool pool = add("cut", 1);
        openShop("WRITER", "cut");
        browser.type("maxSize", "3");
        browser.type("reason", "sale");
        browser.choose("revertAfter", "15");
        browser.awaitText("#preview", "max-size 1 → 3", "reverts after 15 minutes");

        browser.cutOff("*");
        apply();
        browser.awaitText("#outcome", "It is unknown whether cut was changed", "does not answer");
        browser.click("#pools a[href='#orders']");
        browser.awaitText("#change-title", "orders");
        assertThat(browser.find("#outcome").getText()).isEmpty();
        browser.click("#pools a[href='#cut']");
        browser.cutOff();

        browser.awaitText("#outcome", "cut has not been changed");
        browser.click("#outcome button");
        apply();
        browser.awaitText("#history", "max-size 1 → 3", "sale", "until");
        assertThat(pool.settings().maxSize()).isEqualTo(3);
    }

    @Test
    void afterItsSessionHasEndedThePageSaysSoAndWritesAgainAfterALoginInAnotherTab() {
        ManagedPool pool = add("expired", 1);
        openShop("WRITER", "expired");
        browser.type("maxSize", "3");
        browser.awaitText("#preview", "max-size 1 → 3");

        endSession();
        apply();
        browser.awaitText("#outcome", "expired was not changed", "If your session has ended");
        browser.awaitText("#notice", "If your session has ended", "What you see is from");
        assertThat(browser.find("#token").isDisplayed()).isFalse();

        String console = browser.driver.getWindowHandle();
        browser.driver.switchTo().newWindow(WindowType.TAB);
        open(shop, "/shop/login");
        logIn("WRITER");
        browser.driver.close();
        browser.driver.switchTo().window(console);
        awaitLive();
        browser.type("maxSize", "4");
        apply();
        eventually(() -> assertThat(pool.settings().maxSize()).isEqualTo(4));
    }

    @Test
    void eachChangeStartsClean() {
        add("resumed", 1).pause();
        RegisteredPool resumed = pool(shop, "resumed");
        openShop("WRITER", "resumed");
        browser.type("maxSize", "4");
        browser.type("reason", "sale");
        browser.choose("revertAfter", "15");
        apply();
        browser.awaitText("#outcome", "Applied to resumed");

        browser.choose("paused", "no");
        browser.awaitText("#preview", "paused true → false", "lasts until a restart");
        apply();

        eventually(() -> assertThat(resumed.settings().paused()).isFalse());
        assertThat(resumed.snapshot().revertsAt()).containsOnlyKeys(Setting.MAX_SIZE);
        assertThat(resumed.history().get(0).reason()).isNull();
    }

    @Test
    void aLateAnswerTakesNeitherTheFocusNorALaterDraft() {
        add("slow", 1).named("fulfil").supplyAsync(() -> 1).join();
        openShop("WRITER", "slow");

        holdNextWrite();
        control("Pause fulfil");
        browser.click("[name=reason]");
        browser.driver.executeScript("release()");
        browser.awaitText("#preview", "fulfil: paused false → true");
        assertThat(browser.driver.switchTo().activeElement().getDomAttribute("name"))
                .isEqualTo("reason");

        holdNextWrite();
        browser.click("#apply");
        pool(shop, "slow").change(Map.of("maxSize", 8), "colleague");
        browser.awaitText("#settings", "max-size 8");
        control("Interrupt fulfil");
        browser.driver.executeScript("release()");
        browser.awaitText("#outcome", "slow was not changed");
        assertThat(browser.find("#apply").getText()).isEqualTo("Interrupt: fulfil");
    }

    @Test
    void theWarningOfAColleaguesChangeStaysUntilItIsAcknowledged() {
        add("shared", 1);
        RegisteredPool shared = pool(shop, "shared");
        openShop("WRITER", "shared");
        browser.type("maxSize", "3");
        browser.awaitText("#preview", "max-size 1 → 3");

        shared.change(Map.of("maxSize", 8), "colleague");
        browser.awaitText("#meanwhile", "max-size 1 → 8");
        browser.type("reason", "sale");
        browser.choose("revertAfter", "15");
        browser.awaitText("#preview", "max-size 8 → 3", "reverts after 15 minutes");
        browser.find("[name=reason]").sendKeys(Keys.ENTER);

        assertThat(browser.find("#meanwhile").getText()).contains("changed meanwhile", "max-size 1 → 8");
        assertThat(browser.find("#apply").isEnabled()).isFalse();
        assertThat(shared.settings().maxSize()).isEqualTo(8);
        browser.click("#seen");
        apply();
        eventually(() -> assertThat(shared.settings().maxSize()).isEqualTo(3));
    }

    @Test
    void aStuckTaskIsFlaggedAndTheAdvisedTimeoutIsOneClick() {
        ManagedPool pool = add("stuck", 4);
        for (int task = 0; task < 200; task++) {
            pool.named("fulfil").supplyAsync(() -> 1).join();
        }
        block(pool, 1);
        openShop("WRITER", "stuck");

        eventually(() -> assertThat(browser.find("#pools [aria-current] .badge").getText())
                .isEqualTo("stuck"));
        browser.awaitText("#diagnosis .offers button:nth-child(2)", "Interrupt fulfil after");
        browser.click("#diagnosis .offers button:nth-child(2)");
        browser.awaitText("#preview", "fulfil: run-timeout unset → ");
        assertThat(pool.settings().tasks()).isEmpty();
        apply();

        eventually(() -> assertThat(pool.settings().tasks().get("fulfil")).containsOnlyKeys(Setting.RUN_TIMEOUT));
        assertThat(pool.settings().runTimeout()).isZero();
    }

    @Test
    void theFirstRecommendationEndsTheOutageThatANoisyNeighbourCauses() throws Exception {
        try (var app = app(Neighbours.class, RunningApp.WRITABLE, "executors.pools.orders.queue-capacity=100");
                var load = ManagedScheduler.builder("load").build()) {
            BackOffice office = app.context.getBean(BackOffice.class);
            repeat(load, 100, office::checkout);
            repeat(load, 5, () -> {
                office.export();
                return null;
            });
            open(app, CONSOLE + "#orders");
            browser.awaitText("#diagnosis", "BackOffice.export crowds out the other tasks");
            eventually(() -> assertThat(app.get("/orders/tasks").at("$.tasks[?(@.turnedAway > 0)].name"))
                    .asInstanceOf(LIST)
                    .contains("BackOffice.checkout"));

            browser.click("#diagnosis .offers button");
            browser.awaitText("#preview", "queue-type bounded → fair");
            apply();
            browser.awaitText("#outcome", "Applied to orders");

            // The exports that wait are five seconds of work, and more keep coming.
            for (int order = 0; order < 5; order++) {
                assertThat(office.checkout().get(3, TimeUnit.SECONDS)).isEqualTo("paid");
            }
            assertThat(pool(app, "orders").stats().queueSize()).isGreaterThan(50);
            load.shutdownNow();

            browser.type("fairBy", "tenant");
            apply();
            browser.awaitText("#settings", "fair-by tenant");
            browser.type("fairBy", " ");
            browser.awaitText("#preview", "fair-by tenant → unset");
            pool(app, "orders").executor().orElseThrow().shutdownNow();
        }
    }

    @Test
    void aHungJobIsInterruptedAndRunAgainWhileItsNeighbourGoesOn() {
        try (var app = app(Jobs.class, RunningApp.WRITABLE, "executors.schedulers.jobs.core-size=2")) {
            NightShift jobs = app.context.getBean(NightShift.class);
            browser.usePhone();
            open(app, CONSOLE + "#jobs");
            browser.awaitText("#tasks", "no success yet", "running now", "every 100ms");

            control("Interrupt NightShift.reindex");
            browser.awaitText("#preview", "1 task named 'NightShift.reindex' would be interrupted");
            assertThat(pool(app, "jobs").history()).isEmpty();
            apply();
            browser.awaitText("#history", "NightShift.reindex: 1 task interrupted");
            browser.awaitText("#tasks", "last failure");
            assertThat(jobs.reindexed).hasValue(0);
            int swept = jobs.swept.get();

            control("Run now NightShift.reindex");
            browser.awaitText("#preview", "would be started");
            apply();

            browser.awaitText("#history", "NightShift.reindex: 1 task started by hand");
            eventually(() -> assertThat(jobs.reindexed).hasValue(1));
            eventually(() -> assertThat(jobs.swept).hasValueGreaterThan(swept));
            assertThat(pool(app, "jobs").stats().failedTaskCount()).isOne();
            browser.awaitNoSidewaysScrolling();
        }
    }

    @Test
    void oneNameIsLimitedForATimePausedDroppedAndReset() {
        ManagedPool pool = add("named", 2);
        pool.named("fulfil").supplyAsync(() -> 1).join();
        openShop("WRITER", "named");

        control("Limit fulfil");
        browser.type("maxRunning", "1");
        browser.choose("revertAfter", "15");
        browser.awaitText("#preview", "fulfil: max-running unset → 1", "reverts after 15 minutes");
        apply();
        browser.awaitText("#tasks", "max-running 1 until ");
        browser.awaitText("#history", "fulfil: max-running unset → 1");

        control("Pause fulfil");
        apply();
        browser.awaitText("#tasks", "paused until a restart");
        Future<?> waiting = pool.named("fulfil").submit(() -> {});
        control("Drop waiting fulfil");
        browser.awaitText("#preview", "1 task named 'fulfil' would be dropped");
        apply();
        browser.awaitText("#outcome", "was dropped");
        assertThat(waiting).isCancelled();

        browser.choose("queueType", "fair");
        browser.awaitText("#preview", "queue-type bounded → fair");
        apply();
        browser.awaitText("#settings", "queue-type fair");

        control("Drop overrides fulfil");
        browser.awaitText("#preview", "fulfil: max-running 1 → unset", "fulfil: paused true → false");
        apply();
        eventually(() -> assertThat(pool.settings().tasks()).isEmpty());
        assertThat(pool.settings().queueType()).isEqualTo(QueueType.FAIR);
    }

    @Test
    void aVictimLeadsToTheGuiltyPoolAndItsChangeGoesThere() {
        ManagedPool guilty = add("guilty", 1);
        ManagedPool victim = add("victim", 2);
        Object prices = new Object();
        guilty.named("reload" + MARKUP).execute(() -> Warehouse.reserve(prices, warehouseAnswers));
        // A task that has started may not have the lock yet.
        eventually(() -> assertThat(guilty.activity().running().get(0).thread().getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals(CountDownLatch.class.getName())));
        for (int task = 0; task < 7; task++) {
            victim.named("fulfil").execute(() -> Warehouse.reserve(prices, new CountDownLatch(0)));
        }
        openShop("WRITER", "victim");
        browser.awaitText("#incidents summary", "reload" + MARKUP);
        browser.awaitText("#pools tr:first-child", "guilty", "holds up victim");
        browser.awaitText("#diagnosis .cause", "reload" + MARKUP);
        browser.awaitText("#pools [aria-current]", "held up by guilty");
        eventually(() -> assertThat(browser.findAll("#diagnosis .cause a, #condition a"))
                .map(link -> link.getDomAttribute("href"))
                .containsExactly("#guilty", "#guilty"));

        browser.type("reason", "ticket 7");
        browser.choose("revertAfter", "15");
        browser.click("#diagnosis .offers button");
        browser.awaitText("#change-title", "reload" + MARKUP + " in guilty");
        browser.awaitText("#preview", "would be interrupted");
        apply();

        eventually(() -> assertThat(victim.stats().completedTaskCount()).isEqualTo(7));
        assertThat(victim.stats().failedTaskCount()).isZero();
        browser.awaitText("#history", "reload" + MARKUP + ": 1 task interrupted", "ticket 7");
        assertThat(browser.findAll("img")).isEmpty();

        // The cure was in another pool, and is part of the victim's incident.
        browser.click("#pools a[href='#victim']");
        browser.awaitText(".incident[open] .history", "in guilty", "1 task interrupted");
    }

    @Test
    void anOverloadIsShownToAReaderAndAWriterTriesMoreThreads() {
        ManagedPool tried = add("tried", 1);
        try (var load = overload(tried)) {
            openShop("READER", "tried");
            browser.awaitText("#closed", "You may read the pools, but not change them.");
            browser.awaitText("#diagnosis", "Overloaded");
            browser.awaitText("#tasks", "Packing");
            assertThat(browser.findAll("#detail button")).noneMatch(WebElement::isDisplayed);

            // A trial can prove a gain only against several seconds of the rate before it.
            eventually(() -> assertThat(PoolRecorder.of(tried).timeline())
                    .filteredOn(point -> point.waiting() > 0)
                    .hasSizeGreaterThanOrEqualTo(8));
            openShop("WRITER", "tried");
            browser.awaitText("#incidents", "not over");
            browser.type("reason", "ticket 7");
            browser.choose("revertAfter", "4");
            browser.awaitText("#advice", "Resize");
            browser.click("#advice button");
            browser.awaitText("#preview", "core-size 1 → ", "reverts after 4 hours");
            assertThat(browser.valueOf("reason")).isEqualTo("ticket 7");
            assertThat(tried.settings().coreSize()).isEqualTo(1);
            browser.click("#cancel");

            browser.type("coreSize", "8");
            browser.type("maxSize", "8");
            browser.click("[name=trial]");
            browser.awaitText("#preview", "core-size 1 → 8", "undone unless more tasks succeed");
            apply();

            browser.awaitText("#trial", "A trial is running");
            assertThat(browser.findAll(".offers button")).isEmpty();
            browser.awaitText("#trial", "The last trial was kept at ", "The change helped");
            browser.awaitText("#history", "trial begun: core-size 1 → 8", "trial kept");
            assertThat(tried.settings().coreSize()).isEqualTo(8);

            pool(shop, "tried").reset(Map.of(), "colleague");
            browser.awaitText("#settings", "core-size 1 ");
            assertThat(browser.find("#trial").getText()).isEmpty();
            load.shutdownNow();
        }
    }

    @Test
    void anIncidentTellsOfABacklogOfFirstAidAndOfTheHangAfterIt() {
        ManagedPool pool = add("draining", 2);
        RegisteredPool draining = pool(shop, "draining");
        draining.change(Map.of("queueCapacity", 500), "colleague");
        AtomicBoolean hangs = new AtomicBoolean();
        // The backlog does not last, so no login may take its time.
        logInToShop("WRITER");
        for (int task = 0; task < 500; task++) {
            packAndReorder(pool, task, hangs);
        }

        openShop("WRITER", "draining");

        browser.awaitText("#diagnosis", "Overloaded", "working off a backlog");
        browser.awaitText("#incidents summary", "Overloaded");

        Map<Setting, Object> sizes = Map.of(Setting.CORE_SIZE, 3, Setting.MAX_SIZE, 3);
        new Treatment(draining, new Diagnosis.Change("Resize", "draining", null, sizes, null, true, null))
                .begin("Overload");
        browser.awaitText("#trial", "A trial is running", "Automatic first aid began it.");
        hangs.set(true);
        browser.awaitText("#overrides", "queue-capacity 500 until a restart\n", "set by automatic first aid");

        browser.awaitText("#incidents summary", "Overloaded", "Blocked");
        browser.click("#incidents summary");
        browser.awaitText(".incident .history", "automatic first aid", "core-size 2 → 3");
        var diagnoser = shop.context.getBean(PoolDiagnosers.class).of(draining).orElseThrow();
        // The page learns of a further cause only at its next reading.
        eventually(() -> {
            var causes = diagnoser.incidents().get(0).causes();
            assertThat(browser.copyWith(MARKDOWN))
                    .containsSubsequence(
                            "Overloaded from " + clock(causes.get(0).time()),
                            "Blocked from "
                                    + clock(causes.get(causes.size() - 1).time()),
                            "automatic first aid");
        });
    }

    /** Five tasks in six bring another. */
    private void packAndReorder(ManagedPool pool, int number, AtomicBoolean hangs) {
        var unused = pool.submit(() -> {
            new Packing().call();
            if (hangs.get()) {
                // A worker that queues tasks and then waits on a latch would be taken to wait for them.
                Thread.sleep(Long.MAX_VALUE);
            } else if (number % 6 != 0) {
                packAndReorder(pool, number + 1, hangs);
            }
            return null;
        });
    }

    @Test
    void aDiagnosisThatIsBeingReadDoesNotStayHealthyWhenThePoolBlocks() {
        ManagedPool pool = add("read", 1);
        openShop("READER", "read");
        browser.awaitText("#diagnosis", "Healthy");
        browser.click("#diagnosis summary");
        browser.driver.executeScript("getSelection().selectAllChildren(document.querySelector('#diagnosis strong'))");

        block(pool, 6);

        browser.awaitText("#condition", "full");
        assertThat(browser.findAll(".card:not(.stale) > #diagnosis .verdict.good"))
                .as("a healthy verdict that passes for live")
                .isEmpty();
        browser.click("#diagnosis .stack summary");
        String stack = browser.find("#diagnosis .stack pre").getText();
        assertThat(stack).contains("Warehouse.reserve");
        String first = browser.find("#diagnosis").getText();
        eventually(() -> assertThat(browser.find("#diagnosis").getText()).isNotEqualTo(first));
        assertThat(browser.find("#diagnosis .stack pre").getText()).isEqualTo(stack);
    }

    @Test
    void aHangIsMarkedWithinSecondsAndALateChangeIsAnnounced() {
        // Not the shop: an incident of its server would change the order of the pools in other tests.
        try (var app = app(Hang.class, RunningApp.WRITABLE)) {
            Hang hang = app.context.getBean(Hang.class);
            open(app, CONSOLE + "#orders");
            browser.type("maxSize", "3");
            browser.awaitText("#preview", "max-size 4 → 3");
            // The test says when the requests time out.
            browser.driver.executeScript(
                    "window.limit = new AbortController(); AbortSignal.timeout = () => limit.signal;");
            try {
                hang.armed = true;
                eventually(() -> assertThat(hang.begun.getCount()).isZero());
                browser.click("#apply");

                browser.awaitText("#live", "not live");
                browser.awaitText("#notice", "Waiting for the application", "What you see is from");
                browser.awaitText("#outcome", "It is unknown whether orders was changed", "no answer yet");
                browser.driver.executeScript("limit.abort(); limit = new AbortController();");
                browser.awaitText("#outcome", "It is unknown whether orders was changed", "does not answer");
            } finally {
                hang.over.countDown();
            }

            browser.awaitText("#outcome", "Applied late to orders", "max-size 4 → 3");
            awaitLive();
        }
    }

    @Test
    void itFollowsRestartsWithOtherAccessAndOtherSizes(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("pools.yml"), "executors.pools.orders.max-size: 32\n");
        String port;
        try (var app = app(CookieToken.class, "executors.watch.file=" + file)) {
            port = "server.port=" + app.port();
            open(app, CONSOLE + "#orders");
            browser.awaitText("#notice", "executors.pools.orders.max-size is 4, not 32", "command-line argument");
            browser.awaitText("#closed", "Writes are closed");
            assertThat(browser.find("#change").isDisplayed()).isFalse();
        }
        browser.awaitText("#notice", "The application does not answer.");
        try (var app = app(CookieToken.class, RunningApp.WRITABLE, port)) {
            resize(app);
            browser.type("coreSize", "22");
            browser.type("maxSize", "22");
            browser.awaitText("#preview", "core-size 3 → 22", "max-size 4 → 22");
        }
        apply();
        browser.awaitText("#outcome", "It is unknown whether orders was changed");
        browser.type("maxSize", "30");
        // It comes back with the very values that were sent.
        try (var app =
                new RunningApp(CookieToken.class, RunningApp.WRITABLE, port, "executors.pools.orders.max-size=22")) {
            browser.awaitText("#outcome", "The change was not applied", "restarted");
            browser.awaitText("#notice", "The application restarted");
            browser.awaitText("#meanwhile", "max-size 4 → 22");

            assertThat(browser.valueOf("coreSize")).isEqualTo("22");
            assertThat(browser.find("#apply").isEnabled()).isFalse();
            assertThat(pool(app, "orders").settings().maxSize()).isEqualTo(22);
        }
        try (var app = app(CookieToken.class, port)) {
            browser.awaitText("#closed", "Writes are closed");
            assertThat(browser.find("#change").isDisplayed()).isFalse();
            assertThat(browser.find("#host").getText()).contains(app.port());
        }
    }

    @Test
    void amongSixtyPoolsOnAPhoneTroubleComesFirst() {
        String prefix = "customer-notification-delivery-for-region-";
        List<ManagedPool> pools =
                IntStream.range(10, 70).mapToObj(n -> add(prefix + n, 1)).toList();
        pools.get(2).pause();
        block(pools.get(55), 10);
        eventually(() -> assertThat(PoolRecorder.of(pools.get(55)).condition()).isNotEqualTo(PoolCondition.OK));
        browser.usePhone();

        openShop("WRITER", "");

        browser.awaitText("#name", prefix + 65);
        browser.awaitText("#pools tr:nth-child(1)", prefix + 65, "1 / 1", "5 / 5");
        browser.awaitText("#pools tr:nth-child(2)", prefix + 12, "paused");
        assertThat(
                        browser.driver.executeScript(
                                "return [...document.querySelectorAll('#pools td')].some(td => td.scrollWidth > td.clientWidth)"))
                .as("whether a name is cut")
                .isEqualTo(false);
        assertThat((Long) browser.driver.executeScript(
                        "return document.querySelector('#pools a').getClientRects().length"))
                .as("the lines of a name")
                .isLessThanOrEqualTo(2);
        browser.awaitText("#diagnosis", "Warehouse.reserve");
        browser.awaitNoSidewaysScrolling();

        browser.find("#filter").sendKeys("region-33");
        browser.awaitText("#tally", "1 of ");
        browser.find("#filter").sendKeys(Keys.TAB);
        browser.find("#pools a").sendKeys(Keys.ENTER);
        browser.awaitText("#change-title", prefix + 33);
        browser.awaitText("#apply", prefix + 33);
    }

    @Test
    void aLinkToAnUnknownPoolSaysThatThereIsNone() {
        openShop("WRITER", "odrers");

        browser.awaitText("#missing", "There is no pool named “odrers”.");
        assertThat(browser.find("#change").isDisplayed()).isFalse();

        browser.click("#pools a[href='#orders']");
        browser.awaitText("#change-title", "orders");
        assertThat(browser.find("#missing").isDisplayed()).isFalse();
    }

    @Test
    void anAdoptedPoolShowsOnlyWhatItKeepsAndItsNotesBeforeAChange() {
        SparseAdapter legacy = new SparseAdapter();
        DefaultPoolRegistry registry = shop.context.getBean(DefaultPoolRegistry.class);
        registry.register("legacy", legacy);
        try {
            openShop("WRITER", "legacy");

            browser.awaitText("#pools [aria-current]", "3 / 4 started", "unknown");
            assertThat(browser.find("#pools [aria-current]").getText()).doesNotContain("0", "NaN");
            eventually(() -> assertThat(browser.find("main").getText())
                    .contains("Threads")
                    .doesNotContain("Tasks", "Looking"));
            browser.type("coreSize", "8");
            browser.type("maxSize", "8");
            browser.awaitText("#preview", "max-size 4 → 8", SparseAdapter.NOTE);
            assertThat(browser.find("[name=trial]").isDisplayed()).isFalse();
            apply();
            browser.awaitText("#outcome", "Applied to legacy", SparseAdapter.NOTE);
            assertThat(browser.find("main").getText()).doesNotContain("NaN", "undefined", "Tasks a second");

            legacy.counts = () -> {
                throw new IllegalStateException();
            };
            browser.awaitText("#missing", "“legacy” cannot be read", "IllegalStateException");
            browser.awaitText("#pools", "unknown", "orders");
            awaitLive();

            legacy.counts = () -> legacy.sizes().build();
            browser.awaitText("#history", "max-size 4 → 8");
        } finally {
            registry.unregister("legacy");
        }
    }

    @Test
    void anOverdueRevertIsAnnouncedAndThePageOutlivesAStepOfItsClock() {
        SparseAdapter legacy = new SparseAdapter();
        legacy.counts = () -> legacy.sizes().completedTaskCount(0).build();
        legacy.beforeApply = next -> {
            if (next.coreSize() == 4) {
                throw new IllegalArgumentException(MARKUP);
            }
        };
        DefaultPoolRegistry registry = shop.context.getBean(DefaultPoolRegistry.class);
        // The pauses between the tries grow, so no login may take their time.
        logInToShop("WRITER");
        registry.register("legacy", legacy).change(Map.of("coreSize", 2, "revertAfter", "10ms"), null);
        try {
            openShop("WRITER", "legacy");

            browser.awaitText("#notice", "A change of legacy is overdue", MARKUP);
            browser.awaitText("#pools [aria-current]", "overdue");
            browser.awaitText("#overrides", "core-size 2 overdue since");
            browser.awaitText("#history", "core-size 4 → 2");
            browser.awaitText("#charts", "finished");
            assertThat(browser.find("#charts").getText()).doesNotContain("succeeded");
            assertThat(browser.find("[name=trial]").isDisplayed()).isFalse();

            browser.driver.executeScript("const now = Date.now; Date.now = () => now() - 6e5;");
            legacy.counts = () -> legacy.sizes().activeCount(1).build();
            browser.awaitText("#charts", "busy");

            legacy.beforeApply = next -> {};
            browser.awaitText("#history", "core-size 2 → 4");
            eventually(() -> assertThat(browser.find("body").getText()).doesNotContain("overdue"));
        } finally {
            registry.unregister("legacy");
        }
    }

    @Test
    void afterTomcatsThreadsWereAllHeldItNamesTheCall() throws Exception {
        try (var app =
                new RunningApp(Checkout.class, "server.tomcat.threads.max=4", "server.tomcat.threads.min-spare=4")) {
            var unmanaged = new Unmanaged("mail" + MARKUP, "Direct", "It has no threads.", "Declare a pool.");
            DefaultPoolRegistry registry = app.context.getBean(DefaultPoolRegistry.class);
            registry.adoptions().leaveOut(unmanaged);
            open(app, CONSOLE);
            browser.click("#unmanaged summary");
            browser.awaitText("#unmanaged", unmanaged.name(), unmanaged.reason(), unmanaged.remedy());
            var checkout = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + app.port() + "/checkout"))
                    .build();
            HttpClient client = HttpClient.newHttpClient();
            RegisteredPool tomcat = pool(app, "tomcat");
            // Once the route has succeeded, its held requests are trouble even while a thread is free.
            client.send(
                    HttpRequest.newBuilder(URI.create(checkout.uri() + "?quick"))
                            .build(),
                    BodyHandlers.discarding());
            List<Future<?>> answers = new ArrayList<>();
            try {
                for (int request = 0; request < 6; request++) {
                    answers.add(client.sendAsync(checkout, BodyHandlers.discarding()));
                }

                browser.awaitText("#notice", "What you see is from", "request threads are held");
                eventually(() -> assertThat(app.context
                                .getBean(PoolDiagnosers.class)
                                .of(tomcat)
                                .orElseThrow()
                                .incidents())
                        .anyMatch(incident -> incident.diagnosis() != null));
                // The route goes over its limit, and a further thread refuses the requests that wait.
                tomcat.change(Map.of("task", "GET /checkout", "maxRunning", 1), "colleague");
                tomcat.change(Map.of("maxSize", 5), "colleague");
                answers.add(client.sendAsync(checkout, BodyHandlers.discarding()));
                eventually(() -> assertThat(answers).filteredOn(Future::isDone).hasSize(3));
            } finally {
                app.context.getBean(Checkout.class).answer.countDown();
            }

            browser.awaitText("#pools tr", "tomcat", "incident just now");
            awaitLive();
            browser.click("#pools a");
            browser.awaitText("#incidents", "Warehouse.reserve(Warehouse.java:");
            browser.awaitText("#charts", "Threads", "Queue", "succeeded");
            browser.awaitText("#tasks-title", "Routes");
            browser.awaitText("#tasks", "GET /checkout");
            browser.awaitText("#charts", "Waiting time, partly estimated");
            browser.driver.executeScript("document.querySelector('.incident').open = true");
            assertThat(browser.copyWith(MARKDOWN)).contains("3 tasks turned away");
            assertThat(browser.find("main").getText()).doesNotContain("NaN", "undefined");
        }
    }

    @Test
    void aServiceWithBearerTokensAloneIsReadAndChangedWithAPastedOne() {
        DocPage.named("security.md").assertShows("permitAll", ConsoleIT.class);
        try (var app = app(BearerTokens.class, RunningApp.WRITABLE)) {
            open(app, CONSOLE + "#orders");
            browser.awaitText("#token", "bearer tokens");
            assertThat(browser.findAll("#pools tr")).isEmpty();

            pasteToken("expired");
            browser.awaitText("#notice", "The token has expired");
            pasteToken("Bearer admin");

            resize(app);
            assertThat(browser.find("#token").isDisplayed()).isFalse();
            assertThat(pool(app, "orders").history().get(0).user()).isEqualTo("admin");
            assertThat(browser.driver.getCurrentUrl()).doesNotContain("admin");
            assertThat(browser.driver.executeScript("return localStorage.length + sessionStorage.length"))
                    .isEqualTo(0L);
        }
    }

    @Test
    void theNoteOfASecondCopyIsNotEndedByTheTimerOfTheFirst() {
        try (var app = app(BearerTokens.class, RunningApp.WRITABLE)) {
            open(app, CONSOLE);
            Object notes = browser.driver.executeAsyncScript("""
                    const [address, done] = arguments;
                    const {copy} = await import(address);
                    const control = document.createElement('button');
                    const timers = new Set();
                    window.setTimeout = (task, millis) => millis > 2000 && timers.add(task) && task;
                    window.clearTimeout = task => timers.delete(task);
                    await copy('one', control);
                    const [first] = timers;
                    await copy('two', control);
                    if (timers.delete(first)) first();
                    const noted = 'note' in control.dataset;
                    timers.forEach(task => task());
                    done([noted, 'note' in control.dataset]);""", CONSOLE + "/share.js");
            assertThat(notes).isEqualTo(List.of(true, false));
        }
    }

    private static void pasteToken(String token) {
        browser.find("[name=token]").sendKeys(token, Keys.ENTER);
    }

    @Test
    void namesReasonsThreadsAndFramesStayTextInThePageTheMarkdownAndTheFile(@TempDir Path folder) {
        ManagedPool pool = add(MARKUP + " #?&\"'é", 3);
        pool.named("task" + MARKUP).submit(() -> {
            var failure = new IllegalStateException();
            failure.setStackTrace(
                    new StackTraceElement[] {new StackTraceElement("Frame" + MARKUP, "run", "F.java", 1)});
            throw failure;
        });
        Object prices = new Object();
        for (int task = 0; task < 7; task++) {
            pool.named("`task" + MARKUP).execute(() -> Warehouse.reserve(prices, warehouseAnswers));
        }
        String reason = "- [a](b) @all https://shop.test **now** ``` </title></style><script>";
        pool(shop, pool.name()).change(Map.of("keepAlive", "5s", "reason", reason), "user" + MARKUP);
        endSession();
        browser.driver.get("http://" + Browser.PLAIN_HOST + ":" + shop.port() + "/shop" + CONSOLE + "?pool="
                + URLEncoder.encode(MARKUP, UTF_8));
        logIn("WRITER");
        browser.awaitText("#missing", MARKUP);
        browser.awaitText("#pools a[href^='#%3Cimg']", MARKUP);
        browser.click("#pools a[href^='#%3Cimg']");

        browser.awaitText("#name", pool.name());
        browser.awaitText("#history", reason, "user" + MARKUP);
        browser.awaitText("#tasks", "task" + MARKUP);
        eventually(() -> assertThat(browser.find("#diagnosis").getDomProperty("textContent"))
                .contains("Frame" + MARKUP, pool.name() + "-"));
        browser.type("coreSize", MARKUP);
        browser.awaitText("#preview", MARKUP);
        browser.awaitText("#incidents summary", "`task" + MARKUP);
        browser.click("#incidents summary");
        browser.awaitText(".incident .history", reason);
        assertThat(browser.findAll("img")).isEmpty();

        assertThat(browser.driver.executeScript("return navigator.clipboard")).isNull();
        String markdown = browser.copyWith(MARKDOWN);
        assertThat(markdown)
                .contains("`` `task<img `` src=x `onerror=alert(1)>`")
                .contains("- `[a](b)` `@all` `https://shop.test` `**now**` ```` ``` ```` `</title></style><script>`");
        String outsideCode = markdown.replaceAll("(?s)(?<!`)(`+)(?!`).*?(?<!`)\\1(?!`)", "");
        assertThat(outsideCode).contains("Evidence").doesNotContain("<img", "`", "@", "*", "[");
        eventually(() -> assertThat(browser.copyWith(MARKDOWN))
                .containsSubsequence("not over at", "Latest diagnosis, at ", "#### Changes meanwhile"));

        String link = browser.copyWith(LINK);
        Path file = browser.saveWith(FILE, folder);
        browser.driver.get(link);
        browser.awaitText(".incident[open] .history", reason);
        openAlone(file);
        browser.awaitText("body", pool.name(), "`task" + MARKUP, reason, "user" + MARKUP, "Frame" + MARKUP);
        assertThat(browser.driver.getTitle()).contains(pool.name());
        // The lock's one owner comes before the two that wait for it.
        assertThat(browser.find("pre").getText()).contains("CountDownLatch.await");
        assertThat(browser.findAll(".stack")).hasSize(2);
        assertThat(browser.findAll(".stack[open]")).containsExactly(browser.find(".stack"));
    }

    @Test
    void itWorksOnAManagementPortWithRemappedPathsBasicAuthenticationAndACookieTokenButNotInAFrame() {
        try (var app = app(
                Basic.class,
                RunningApp.WRITABLE,
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "management.server.base-path=/admin",
                "management.endpoints.web.base-path=/",
                "management.endpoints.web.path-mapping.executors=ui/data",
                "management.endpoints.web.path-mapping.executorconsole=ui/pools")) {
            endSession();
            browser.driver.get(
                    "http://READER:test@" + Browser.PLAIN_HOST + ":" + app.port() + "/admin/ui/pools#orders");
            browser.awaitText("#closed", "You may read the pools, but not change them.");
            // Finding that out has not made the browser forget the password.
            browser.awaitText("#history", "Nothing has been changed");

            browser.driver.get("http://WRITER:test@127.0.0.1:" + app.port() + "/admin/ui/pools#orders");
            resize(app);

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
        try (var app = app(ReactiveLogin.class, RunningApp.WRITABLE, "spring.main.web-application-type=reactive")) {
            assertThat(app.post("orders", "{'coreSize': 3}").status()).isEqualTo(403);
            endSession();
            open(app, CONSOLE + "?pool=orders&incident=gone");
            logIn("WRITER");
            browser.awaitText("#incidents", "This instance does not have the incident “gone”");
            resize(app);
            browser.awaitText("#history", "WRITER");

            browser.click("#pools a[href='#mailer']");
            browser.awaitText("#closed", "mailer has no setting of its own that can change");
            browser.awaitText("#settings", "max-size unlimited");
            assertThat(browser.find("#change").isDisplayed()).isFalse();

            endSession();
            browser.awaitText("#notice", "If your session has ended");
        }
    }

    @Test
    void itSaysWhatIsMissingIfTheEndpointIsNotExposed() {
        try (var app = app(CookieToken.class, "management.endpoints.web.exposure.include=executorconsole")) {
            open(app, CONSOLE);
            browser.awaitText("#notice", "Add executors to management.endpoints.web.exposure.include");
        }
    }

    /** Gives the shop a pool for this test alone. It has room for five tasks to wait, and discards more. */
    private ManagedPool add(String name, int threads) {
        ManagedPool pool = ManagedPool.builder(name)
                .settings(PoolSettings.builder()
                        .coreSize(threads)
                        .maxSize(threads)
                        .queueCapacity(5)
                        .rejectionPolicy(RejectionPolicy.DISCARD)
                        .build())
                .build();
        added.add(pool);
        shop.context.getBean(DefaultPoolRegistry.class).register(pool, null);
        return pool;
    }

    private void block(ManagedPool pool, int tasks) {
        for (int task = 0; task < tasks; task++) {
            pool.named("fulfil").execute(() -> Warehouse.reserve(warehouseAnswers));
        }
    }

    /** Sends three times as much as one thread can do. */
    private static ManagedScheduler overload(ManagedPool pool) {
        ManagedScheduler load = ManagedScheduler.builder("load").build();
        load.scheduleAtFixedRate(() -> pool.submit(new Packing()), 0, 10, TimeUnit.MILLISECONDS);
        return load;
    }

    /** Goes on when the pool turns a call away, as customers do. */
    private static void repeat(ManagedScheduler load, long millis, Callable<?> call) {
        load.scheduleAtFixedRate(() -> new FutureTask<>(call).run(), 0, millis, TimeUnit.MILLISECONDS);
    }

    private static String clock(Instant time) {
        return LocalTime.ofInstant(time, ZoneId.systemDefault()).format(DateTimeFormatter.ofPattern("HH:mm:ss"));
    }

    private static void control(String label) {
        browser.click("#tasks [aria-label='" + label + "']");
    }

    /** A poll may show a change before its answer comes, and until then the page prepares the next for the old revision. */
    private static void apply() {
        browser.click("#apply");
        eventually(() -> browser.find("#controls:not(:disabled)"));
    }

    /** The page's next POST or DELETE is sent only once a script calls {@code release()}. */
    private static void holdNextWrite() {
        browser.driver.executeScript("""
                const send = fetch;
                const released = new Promise(release => window.release = release);
                window.fetch = (address, request) => {
                  if (request.method === 'GET') return send(address, request);
                  window.fetch = send;
                  return released.then(() => send(address, {...request, signal: null}));
                };""");
    }

    /** One slow poll makes the page "not live" until the next. */
    private static void awaitLive() {
        eventually(() -> assertThat(browser.find("#live").getText()).isEqualTo("live"));
    }

    private static void resize(RunningApp app) {
        browser.awaitText("#name", "orders");
        browser.type("coreSize", "3");
        apply();
        browser.awaitText("#history", "core-size 2 → 3");
        assertThat(pool(app, "orders").settings().coreSize()).isEqualTo(3);
    }

    /** The file must need nothing else, and have nothing that runs. */
    private static void openAlone(Path file) {
        browser.cutOff("http*");
        browser.driver.get(file.toUri().toString());
        assertThat(browser.findAll("script, link, iframe, a, button, [onerror], [src]:not([src^='data:image/png'])"))
                .isEmpty();
        assertThat(browser.find("main").getCssValue("border-top-style")).isEqualTo("solid");
    }

    private static UserDetails user(String role) {
        return User.withUsername(role).password("{noop}test").roles(role).build();
    }

    private static void endSession() {
        browser.driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
        loggedIn = "";
    }

    private static void logIn(String user) {
        browser.type("username", user);
        browser.find("[name=password]").sendKeys("test", Keys.ENTER);
        eventually(() -> assertThat(browser.driver.getCurrentUrl()).doesNotContain("login"));
    }

    private static void logInToShop(String user) {
        browser.driver.get("about:blank");
        if (!user.equals(loggedIn)) {
            endSession();
            open(shop, "/shop/login");
            logIn(user);
            loggedIn = user;
        }
    }

    private static void openShop(String user, String pool) {
        logInToShop(user);
        open(shop, "/shop" + CONSOLE + "#" + pool);
        browser.awaitText("#pools", "orders");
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
