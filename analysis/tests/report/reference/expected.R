# Prints what base R makes of subjects.csv, an invented study with ties and missing ratios.
# Usage: Rscript expected.R > expected.csv
raw <- read.csv("subjects.csv")
criteria <- c("statement", "block", "branch", "path")
ratios <- data.frame(mutation = raw$detected / raw$viable)
for (name in criteria)
  ratios[[name]] <- raw[[paste0(name, "_covered")]] / raw[[paste0(name, "_total")]]

emit <- function(analysis, name, values)
  writeLines(sprintf("%s,%s,%s,%.15g", analysis, name, names(values), values))
quality <- function(s) c(r2 = s$r.squared, adj_r2 = s$adj.r.squared, sigma = s$sigma)
against <- function(table, name) na.omit(data.frame(Ma = table$mutation, C = table[[name]]))

writeLines("analysis,criterion,figure,value")
for (name in criteria) {
  points <- against(ratios, name)
  origin <- summary(lm(Ma ~ 0 + C, points))
  emit("origin", name, c(
    n = nrow(points), setNames(coef(origin)["C", 1:3], c("slope", "slope_se", "t")),
    quality(origin)))

  model <- lm(Ma ~ C, points)
  terms <- coef(summary(model))
  refitted <- sapply(seq_len(nrow(points)), \(i) predict(lm(Ma ~ C, points[-i, ]), points[i, ]))
  emit("intercept", name, c(
    setNames(terms["(Intercept)", -3], c("intercept", "intercept_se", "intercept_p")),
    setNames(terms["C", 1:2], c("slope", "slope_se")), quality(summary(model)),
    aic = AIC(model), loo_rmse = sqrt(mean((points$Ma - refitted)^2))))

  interval <- predict(model, list(C = 0.8), interval = "prediction")
  emit("predict_at_0.8", name, setNames(interval[1, ], c("fit", "low", "high")))
  emit("rank", name, c(
    kendall_tau_b = cor(points, method = "kendall")[1, 2],
    spearman = cor(points, method = "spearman")[1, 2]))
}

complete <- na.omit(ratios)
taus <- cor(complete, method = "kendall")["mutation", criteria]
for (name in criteria) {
  origin <- summary(lm(Ma ~ 0 + C, against(complete, name)))
  emit("ranking", name, c(
    n = nrow(complete), place = rank(-taus, ties.method = "min")[[name]],
    kendall_tau_b = taus[[name]], origin_slope = coef(origin)[1, 1], origin_r2 = origin$r.squared,
    centred_r2 = summary(lm(Ma ~ C, against(complete, name)))$r.squared))
}
