"""Real Chromium and Firefox, driven as a reader would drive them."""

import base64
import io
import shutil

from pypdf import PdfReader

from tests.support import need

PROGRAMS = {
    "chromium": (("chromium", "chromium-browser"), "chromedriver"),
    "firefox": (("firefox-esr", "firefox"), "geckodriver"),
}


class Browser:
    def __init__(self, name, downloads):
        from selenium import webdriver

        programs, driver = PROGRAMS[name]
        program = need(next(filter(None, map(shutil.which, programs)), None), f"{name} is not installed")
        # Without a driver's path, selenium would download one.
        driver = need(shutil.which(driver), f"{driver} is not installed")
        if name == "chromium":
            options = webdriver.ChromeOptions()
            for flag in ("--headless", "--no-sandbox", "--disable-background-networking"):
                options.add_argument(flag)
            # One test follows every link of a page at once.
            options.add_argument("--disable-ipc-flooding-protection")
            options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
            options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
            start, service = webdriver.Chrome, webdriver.ChromeService(driver)
        else:
            options = webdriver.FirefoxOptions()
            options.add_argument("-headless")
            options.set_preference("browser.download.folderList", 2)
            options.set_preference("browser.download.dir", str(downloads))
            options.set_preference("pdfjs.disabled", True)
            start, service = webdriver.Firefox, webdriver.FirefoxService(driver)
        options.binary_location = program
        self.name, self.downloads, self.driver = name, downloads, start(options, service)
        self.run = self.driver.execute_script
        self.driver.set_window_size(1366, 900)

    def visit(self, folder, address=""):
        """As from a link in a message: nothing is left of the page before."""
        self.driver.get("about:blank")
        self.driver.get((folder / "report.html").as_uri() + address)
        return self

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def wait(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.driver, 60, poll_frequency=0.05).until(lambda _: condition())

    def click(self, selector, text=None):
        place = self.texts(selector).index(text) if text else 0
        self.all(selector)[place].click()
        self.wait(lambda: self.run("return new Promise(done => setTimeout(done, 0, true))"))

    def address(self):
        return self.run("return location.hash")

    def download(self, name):
        self.click(f"[data-save='{name}']")
        path = self.downloads / name.rpartition("/")[2]
        return self.wait(lambda: path.exists() and path.read_bytes())

    def copy(self, name):
        """What pasting gives afterwards."""
        from selenium.webdriver import Keys

        self.click(f"[data-copy='{name}']")
        self.wait(lambda: "".join(self.texts(f".take:has([data-copy='{name}']) output")))
        field = self.run("return document.body.appendChild(document.createElement('textarea'))")
        field.send_keys(Keys.CONTROL, "v")
        return self.wait(lambda: field.get_property("value"))

    def printed(self):
        from selenium.webdriver.common.print_page_options import PrintOptions

        options = PrintOptions()
        # Shrinking would hide a table that is too wide.
        options.page_width, options.page_height, options.shrink_to_fit = 21.0, 29.7, False
        return PdfReader(io.BytesIO(base64.b64decode(self.driver.print_page(options))))
