# SPDX-License-Identifier: MIT

EXTRA_TEST_TARGETS += test-report

.PHONY: test-report deps-promtool

$(eval $(call program,$(O)/native/bin/report,$(O)/native,report,tests/system/report/print.c,,))
$(O)/native/bin/report: $(O)/libinlay.a
$(eval $(call program,$(O)/native/bin/redirect.so,$(O)/native,redirect,\
	tests/system/report/redirect.c,-fPIC,-shared -ldl))

# Made by `make deps`, so that the tests themselves need no network.
deps: deps-promtool
deps-promtool: deps-test
	$(Q)[ -x $(O)/promtool ] || tools/scripts/unpack-program $(O)/promtool promtool prometheus
$(O)/promtool:
	$(Q)tools/scripts/unpack-program $@ promtool prometheus

test-report: $(O)/results/report ## Check the reports with slabtop and promtool
	$(tally)
$(O)/results/report: $(O)/native/bin/report $(O)/promtool $(O)/native/bin/redirect.so FORCE
	$(Q)tests/system/report/parse-reports $@ $< $(O)/promtool $(O)/native/bin/redirect.so
