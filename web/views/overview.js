{
  registerView({ name: "overview", title: "Overview", draw: (root) => root.append(card("Run", data.overview.headline)) });
}
