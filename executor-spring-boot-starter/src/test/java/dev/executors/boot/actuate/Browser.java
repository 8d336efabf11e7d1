package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.condition.OS;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, as found on the PATH. Naming the driver keeps Selenium from downloading one. */
final class Browser implements AutoCloseable {
    /** A name of loopback that the browser does not trust, so that its pages are as any on plain HTTP. */
    static final String PLAIN_HOST = "shop.test";

    private static final long PHONE_WIDTH = 320;

    final ChromeDriver driver;

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium").orElseThrow())
                .addArguments(
                        "--headless",
                        "--window-size=1360,1400",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--no-proxy-server",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--host-resolver-rules=MAP " + PLAIN_HOST + " 127.0.0.1");
        if (OS.LINUX.isCurrentOs() && new UnixSystem().getUid() == 0) {
            options.addArguments("--no-sandbox");
        }
        // The password manager would ask a remote service about the tests' password.
        options.setExperimentalOption(
                "prefs", Map.of("credentials_enable_service", false, "profile.password_manager_leak_detection", false));
        options.setCapability(ChromeOptions.LOGGING_PREFS, Map.of(LogType.BROWSER, "ALL"));
        var service = new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver").orElseThrow())
                .build();
        driver = new ChromeDriver(service, options);
    }

    static boolean isInstalled() {
        return onPath("chromium").isPresent() && onPath("chromedriver").isPresent();
    }

    private static Optional<File> onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> new File(directory, program))
                .filter(File::canExecute)
                .findFirst();
    }

    static void eventually(ThrowingRunnable check) {
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(25))
                .ignoreExceptions()
                .untilAsserted(check);
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    void awaitText(String selector, String... parts) {
        eventually(() -> assertThat(find(selector).getText()).contains(parts));
    }

    List<WebElement> findAll(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    String valueOf(String field) {
        return find("[name=" + field + "]").getDomProperty("value");
    }

    void type(String field, String text) {
        eventually(() -> find("[name=" + field + "]").clear());
        find("[name=" + field + "]").sendKeys(text, Keys.TAB);
    }

    /** Picks an option by keyboard. The driver's click on an option fires no input event, as a user's does. */
    void choose(String field, String startOfLabel) {
        chooseIn("[name=" + field + "]", startOfLabel);
    }

    /** A list begins a new search if a key comes a second late, and when it is left. */
    void chooseIn(String selector, String startOfLabel) {
        eventually(() -> {
            find(selector + ":not(:disabled)").sendKeys(startOfLabel, Keys.TAB);
            assertThat(find(selector + " :checked").getDomProperty("text")).startsWith(startOfLabel);
        });
    }

    /** Shows pages as a small phone does, until {@link #useDesktop}. */
    void usePhone() {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", PHONE_WIDTH, "height", 700, "deviceScaleFactor", 1, "mobile", true));
    }

    void useDesktop() {
        driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }

    void awaitNoSidewaysScrolling() {
        eventually(() -> assertThat(driver.executeScript("return document.documentElement.scrollWidth"))
                .isEqualTo(PHONE_WIDTH));
    }

    /** Makes the page's requests fail, if their addresses match any of these patterns, until the next call. */
    void cutOff(String... patterns) {
        driver.executeCdpCommand("Network.enable", Map.of());
        driver.executeCdpCommand("Network.setBlockedURLs", Map.of("urls", List.of(patterns)));
    }

    /** Clicks a control that copies, and gives what a paste then brings. */
    String copyWith(String selector) {
        // The note shows only briefly, and that of an earlier click says nothing of this one.
        driver.executeScript("""
                const [selector] = arguments;
                window.notes?.disconnect();
                window.noted = null;
                window.notes = new MutationObserver(() => noted ??= document.querySelector(selector)?.dataset.note);
                document.querySelectorAll('[data-note]').forEach(each => delete each.dataset.note);
                notes.observe(document, {subtree: true, attributeFilter: ['data-note']});""", selector);
        click(selector);
        eventually(() -> assertThat(driver.executeScript("return noted")).isEqualTo("copied"));
        // Typing at the page's end would scroll, and could leave the next control under the header.
        var area = (WebElement) driver.executeScript("""
                const area = document.body.appendChild(document.createElement('textarea'));
                Object.assign(area.style, {position: 'fixed', bottom: 0});
                return area;""");
        area.sendKeys(Keys.chord(OS.MAC.isCurrentOs() ? Keys.COMMAND : Keys.CONTROL, "v"));
        return (String) driver.executeScript("arguments[0].remove(); return arguments[0].value", area);
    }

    /** Clicks a control that saves a page into this empty folder, and gives the file. */
    Path saveWith(String selector, Path folder) {
        driver.executeCdpCommand(
                "Browser.setDownloadBehavior", Map.of("behavior", "allow", "downloadPath", folder.toString()));
        click(selector);
        eventually(() ->
                assertThat(folder.toFile().list()).singleElement().asString().endsWith(".html"));
        return folder.toFile().listFiles()[0].toPath();
    }

    /**
     * Clicks as soon as the element is there and enabled. A poll may move, replace or disable it while the pointer is on its way,
     * and the driver does not notice. Such a click is kept from whatever it hits, and is made again. The page must stay.
     */
    void click(String selector) {
        String enabled = selector + ":not(:disabled)";
        driver.executeScript("""
                const [selector] = arguments;
                window.aim = new AbortController();
                addEventListener('click', event => {
                  if (document.querySelector(selector)?.contains(event.target)) return aim.abort();
                  event.preventDefault();
                  event.stopPropagation();
                }, {capture: true, signal: aim.signal});""", enabled);
        eventually(() -> {
            if (!isHit()) {
                find(enabled).click();
            }
            assertThat(isHit()).as("whether a click reached %s", selector).isTrue();
        });
    }

    private boolean isHit() {
        return (Boolean) driver.executeScript("return aim.signal.aborted");
    }

    /** Script errors and breaches of the content security policy since the last call, but not refused requests. */
    List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("Failed to load resource"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
